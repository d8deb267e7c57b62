package samples

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestTheTourTakesInEveryFile(t *testing.T) {
	entries, _ := files.ReadDir(".")
	for _, entry := range entries {
		if !slices.Contains(tour, strings.TrimSuffix(entry.Name(), path.Ext(entry.Name()))) {
			t.Errorf("%s is not in the tour", entry.Name())
		}
	}
	for _, sample := range All() {
		if !strings.HasPrefix(sample.Text, "; ") || !strings.HasSuffix(sample.Watch, ".") {
			t.Errorf("%s does not open with a sentence on what to watch for", sample.Name)
		}
	}
}

func TestLLVMAcceptsEverySample(t *testing.T) {
	opt, err := exec.LookPath("opt-22")
	if err != nil {
		t.Skip("opt-22 is not installed")
	}
	for _, sample := range All() {
		cmd := exec.Command(opt, "-disable-output")
		cmd.Stdin = strings.NewReader(sample.Text)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", sample.Name, err, output)
		}
	}
}
