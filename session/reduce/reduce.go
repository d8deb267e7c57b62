// Package reduce shrinks IR while a compiler keeps going wrong on it in the same way.
//
// It is delta debugging (Zeller and Hildebrandt, 2002) over a table of cuts. A cut numbers its
// sites in the order of the file, and is tried on ever smaller runs of them, from the last to the
// first: users then go before what they use, and the sites still to try keep their numbers.
// A candidate must parse, verify and weigh less than the best, so the search ends.
package reduce

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"wavestep/session/check"
	"wavestep/session/compiler"
	"wavestep/session/pipeline"
)

// Job is an input with what to put it through.
type Job struct {
	Input pipeline.Input
	// Triple is assumed if the input has none.
	Triple string
	// Compile is called from several goroutines at once.
	Compile func(context.Context, pipeline.Input) (compiler.Compiler, error)
	Check   check.Options
	// Improved, if set, is told of each new best, from the input on. An error ends the search.
	Improved func(*Result) error
	// Progress, if set, is told what is being tried.
	Progress func(text string)
}

// Result is the smallest input so far on which the compiler goes wrong.
type Result struct {
	IR      string
	Symptom Symptom
	// Before and After are the sizes of the input and of IR.
	Before, After Size
	Trials        int
}

func (r *Result) String() string {
	return fmt.Sprintf("%d of %d instructions and %d of %d functions are left after %d trials: %v",
		r.After.Instructions, r.Before.Instructions, r.After.Functions, r.Before.Functions, r.Trials, &r.Symptom)
}

// ErrSound is the error for an input that shows no fault.
var ErrSound = errors.New("there is nothing to reduce")

const (
	// narrowing is by how much the runs of sites shrink from one sweep to the next.
	narrowing = 4
	// A candidate may make a compiler hang, so it gets some times what the input took, and a least time.
	patience, leastPatience = 10, 30 * time.Second
)

// search is a reduction in progress.
type search struct {
	Job
	best Result
	// runLines are the input's, which choose passes and targets for each candidate too.
	runLines string
	timeout  time.Duration
	failed   map[[sha256.Size]byte]bool
}

// Run shrinks an input. If the context ends or [Job.Improved] fails, it returns the best so far with that error.
func Run(ctx context.Context, job Job) (*Result, error) {
	s := &search{Job: job, runLines: runLines(job.Input.Text), failed: map[[sha256.Size]byte]bool{}}
	if err := s.start(ctx); err != nil {
		return nil, err
	}
	err := s.announce()
	// Any success goes back to the first cuts, which are the cheapest for what they gain.
	for before := (Size{}); err == nil && before != s.best.After; {
		before = s.best.After
		for _, c := range cuts {
			if err == nil && (c.coarse || s.best.After.Instructions == before.Instructions) {
				err = s.apply(ctx, c)
			}
		}
	}
	return &s.best, err
}

func (s *search) start(ctx context.Context) error {
	d, err := s.draft(s.Input.Text)
	if err != nil {
		return err
	}
	s.say("checking " + s.Input.Name)
	began := time.Now()
	symptom, err := s.observe(ctx, s.Input.Text)
	if err != nil {
		return err
	}
	s.timeout = max(leastPatience, patience*time.Since(began))
	// What is handed over is our print, so the fault must show in that.
	printed, err := d.print()
	if err != nil {
		return err
	}
	s.best = Result{IR: printed, Symptom: *symptom, Before: d.size(printed), Trials: 2}
	s.best.After = s.best.Before
	again := s.test(ctx, printed)
	if again == nil {
		return errors.Join(ctx.Err(), fmt.Errorf("the fault does not show again once %s has been read and printed: %v", s.Input.Name, symptom))
	}
	s.best.Symptom = *again
	return nil
}

func (s *search) say(text string) {
	if s.Progress != nil {
		s.Progress(text)
	}
}

func (s *search) announce() error {
	if s.Improved == nil {
		return nil
	}
	return s.Improved(&s.best)
}

// test returns how the compiler goes wrong on some IR, if that is the way sought.
func (s *search) test(ctx context.Context, text string) *Symptom {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	symptom, err := s.observe(ctx, s.runLines+text)
	if err != nil || !symptom.same(&s.best.Symptom) {
		return nil
	}
	return symptom
}

// apply tries a cut on all its sites at once, and so on down to one at a time.
func (s *search) apply(ctx context.Context, c cut) error {
	for length := s.sites(c); length > 0; length = (length + narrowing - 1) / narrowing {
		for end := s.sites(c); end > 0; {
			s.say(fmt.Sprintf("%d of %d instructions left; trying %s", s.best.After.Instructions, s.best.Before.Instructions, c.what))
			var err error
			end, err = s.advance(ctx, c, end, length)
			if err != nil {
				return err
			}
		}
		if length == 1 {
			break
		}
	}
	return nil
}

func (s *search) sites(c cut) (count int) {
	if d, err := s.draft(s.best.IR); err == nil {
		c.make(d, func() bool { count++; return false })
	}
	return count
}

// candidate is the best so far, with a cut made at a run of sites.
type candidate struct {
	first   int // site
	text    string
	size    Size
	symptom *Symptom
	tested  chan struct{}
}

// advance tries the runs of sites before end, one for each core, and returns where to go on. It takes the
// first that succeeds and drops those after it, so the outcome does not depend on the number of cores.
func (s *search) advance(ctx context.Context, c cut, end, length int) (int, error) {
	speculation, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer cancel()
	var running []*candidate
	for ctx.Err() == nil && (end > 0 || len(running) > 0) {
		if end > 0 && len(running) < runtime.GOMAXPROCS(0) {
			first := max(end-length, 0)
			if next := s.candidate(c, first, end); next != nil {
				running = append(running, next)
				workers.Go(func() {
					defer close(next.tested)
					next.symptom = s.test(speculation, next.text)
				})
			}
			end = first
			continue
		}
		oldest := running[0]
		running = slices.Delete(running, 0, 1)
		<-oldest.tested
		s.best.Trials++
		if oldest.symptom != nil {
			cancel()
			workers.Wait() // they read the best
			s.best.IR, s.best.After, s.best.Symptom = oldest.text, oldest.size, *oldest.symptom
			return oldest.first, s.announce()
		}
		s.failed[sha256.Sum256([]byte(oldest.text))] = true
	}
	return 0, ctx.Err()
}

// candidate returns nil for one that is invalid, is no smaller, or has been tried.
func (s *search) candidate(c cut, first, end int) *candidate {
	d, err := s.draft(s.best.IR)
	if err != nil {
		return nil
	}
	site := 0
	c.make(d, func() bool { site++; return first < site && site <= end })
	text, err := d.print()
	if err != nil || s.failed[sha256.Sum256([]byte(text))] {
		return nil
	}
	d, err = s.draft(text)
	if err != nil || !d.size(text).less(s.best.After) {
		return nil
	}
	return &candidate{first: first, text: text, size: d.size(text), tested: make(chan struct{})}
}
