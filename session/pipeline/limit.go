package pipeline

import (
	"cmp"
	"fmt"
	"strconv"

	"wavestep/ir/trace"
)

// defaultMaxEvents is some twenty times what the largest real functions have, and is reached in seconds.
const defaultMaxEvents = 2_000_000

// highestMaxEvents leaves room in 32 bits for the edits, of which an event may have several.
const highestMaxEvents = 100_000_000

var eventsSetting = Setting{Name: "max-events", Help: fmt.Sprintf("the most events in one function's timeline (default %d)", defaultMaxEvents),
	Set: setMaxEvents, Get: getMaxEvents}

func setMaxEvents(c *Config, text string) error {
	n, err := strconv.Atoi(text)
	if text != "" && (err != nil || n < 1 || n > highestMaxEvents) {
		return fmt.Errorf("want a number of events from 1 to %d, found %q", highestMaxEvents, text)
	}
	c.MaxEvents = trace.Seq(n)
	return nil
}

func getMaxEvents(c *Config) string {
	if c.MaxEvents == 0 {
		return ""
	}
	return fmt.Sprint(c.MaxEvents)
}

// EventLimit returns the most events that one function's timeline holds.
func (c *Config) EventLimit() trace.Seq { return cmp.Or(c.MaxEvents, defaultMaxEvents) }

// TooManyEvents returns the error for a function that has reached the [Config.EventLimit].
func (c *Config) TooManyEvents(function string) error {
	return fmt.Errorf("%s has more than %d events, the limit of a timeline (--max-events raises it)", function, c.EventLimit())
}
