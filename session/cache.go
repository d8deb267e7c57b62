package session

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"wavestep/ir/launch"
	"wavestep/ir/target"
	"wavestep/session/execution"
	"wavestep/session/pipeline"
	"wavestep/session/symbol"
	"wavestep/session/triton"
)

// Cached returns the kernels that the options choose in a folder of Triton's cache, the newest first; or nil for what is no folder.
func Cached(arg string, options Options) ([]*triton.Kernel, error) {
	if info, err := os.Stat(arg); err != nil || !info.IsDir() {
		return nil, nil //nolint:nilerr // the reader of files reports it
	}
	cache, err := triton.Open(arg)
	if err != nil {
		return nil, err
	}
	for _, damage := range cache.Damaged {
		options.Note("passed over: " + damage.Error())
	}
	cpu := ""
	if chosen := options.Config.Options.CPU; chosen != nil {
		cpu = chosen.Name
	}
	kernels, err := cache.Matching(cmp.Or(options.Function, options.Launched.Kernel), cpu)
	return triton.Fitting(kernels, options.Launched), err
}

// locate returns the file that an argument stands for, and its kernel if it is in Triton's cache.
func locate(arg string, options Options) (string, *triton.Kernel, error) {
	kernels, err := Cached(arg, options)
	if err != nil {
		return "", nil, err
	}
	if kernels == nil {
		k, err := triton.Beside(arg)
		return arg, k, err
	}
	k := kernels[0]
	if len(kernels) > 1 {
		options.Note(fmt.Sprintf("this is %s for %s in %s, the newest of %d kernels; --function, --mcpu or a kernel's own folder chooses another",
			k.Name, k.CPU, k.Dir(), len(kernels)))
	}
	path, err := k.Path(options.WantsIR())
	return path, k, err
}

// Configure returns a configuration in which Triton's metadata, if the file has any, gives what the user has not.
func (f File) Configure(config pipeline.Config) (pipeline.Config, error) {
	k := f.Triton
	if k == nil {
		return config, nil
	}
	config.Dispatch.LDS = cmp.Or(config.Dispatch.LDS, k.Dispatch.LDS)
	config.Dispatch.GroupSize = cmp.Or(config.Dispatch.GroupSize, k.Dispatch.GroupSize)
	if config.Options.CPU != nil {
		return config, nil
	}
	cpu, err := target.Lookup(k.CPU)
	if err != nil {
		return config, fmt.Errorf("Triton's metadata in %s: %w", k.Dir(), err) //nolint:staticcheck // a name
	}
	config.Options.CPU = cpu
	if cpu.WaveSize != k.WaveSize {
		config.Options.CPU = cpu.InModes(fmt.Sprint("+wavefrontsize", k.WaveSize))
	}
	return config, nil
}

// Complete gives each launch the dynamic LDS that it leaves out, from the options or from Triton's metadata.
// It refuses a group of another size than Triton laid its kernel out for, which would compute nonsense.
func Complete(launches []launch.Launch, arg string, options Options) error {
	options.Notify = nil
	kernels := map[string]*triton.Kernel{}
	for i := range launches {
		l := &launches[i]
		l.LDS = cmp.Or(l.LDS, options.Config.Dispatch.LDS)
		if _, known := kernels[l.Kernel]; !known {
			options.Function, options.Launched = l.Kernel, *l
			_, kernels[l.Kernel], _ = locate(arg, options) // reading the file reports a fault
		}
		k := kernels[l.Kernel]
		if k == nil || !symbol.Names(l.Kernel, k.Name) {
			continue
		}
		l.LDS = cmp.Or(l.LDS, k.Dispatch.LDS)
		if !k.TakesGroupOf(*l) {
			return fmt.Errorf("launch %d: group is %v, but Triton compiled %s for [%d]; grid counts work-items, so it is that times the programs",
				i+1, l.Group, k.Name, k.Dispatch.GroupSize)
		}
	}
	return nil
}

// orElsewhere sends the launches of other kernels to their own folders of the cache.
func (f File) orElsewhere(run execution.Runner, options Options) execution.Runner {
	return func(l launch.Launch, limits launch.Limits) (*launch.Result, error) {
		if symbol.Names(l.Kernel, f.Triton.Name) {
			return run(l, limits)
		}
		options.Launched = l
		other, err := Read(context.Background(), f.cache, nil, options)
		if err != nil {
			return nil, err
		}
		defer other.Close() //nolint:errcheck // only read
		program, err := other.Executable(options)
		if err != nil {
			return nil, err
		}
		return program.Run(l, limits)
	}
}
