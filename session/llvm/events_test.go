package llvm

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"wavestep/ir/trace"
)

// Each file holds pairs: NAME.log, and NAME.events with the edits that are to be inferred from it.
func TestInferredEvents(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i := 0; i < len(archive.Files); i += 2 {
			t.Run(archive.Files[i].Name, func(t *testing.T) {
				timeline := first(t, mustRead(t, archive.Files[i].Data))
				var got strings.Builder
				for _, e := range timeline.Events().All() {
					if kind := timeline.Raw(e.Seq).Kind; kind != trace.PassBegin && kind != trace.PassEnd {
						got.WriteString(e.Pass + ": " + e.Text + "\n")
					}
				}
				if want := string(archive.Files[i+1].Data); got.String() != want {
					t.Errorf("got:\n%swant:\n%s", &got, want)
				}
			})
		}
	}
}
