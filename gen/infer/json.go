package infer

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format/json"
	"github.com/streamgen-dev/streamgen/schema"
)

// gap is what may stand between the first tokens of JSON: space, NUL bytes and lines of comment.
const gap = `(?:[\s\x00\x{FEFF}]|(?:#|//)[^\r\n]*[\r\n])*`

var looksLikeJSON = regexp.MustCompile(`^` + gap + `(\[` + gap + `\]\s*$|(\[` + gap + `)?\{` + gap + `["}])`).MatchString

func isJSON(f dataFile, s sample) bool {
	return schema.FormatOf(f.path) == "jsonl" || looksLikeJSON(s.head)
}

func (r *reading) inferJSON(ctx context.Context, largest dataFile, _ sample) error {
	s, err := r.takeCensus(ctx, largest)
	if bad, ok := errors.AsType[*badRecord](err); ok {
		if r.source.Comment = jsonComment(bad.text); r.source.Comment != "" {
			s, err = r.takeCensus(ctx, largest)
		}
	}
	if bad, ok := errors.AsType[*badRecord](err); ok && bad.file != largest {
		if s, err := r.takeSample(ctx, bad.file); err == nil && !isJSON(bad.file, s) {
			return mismatch(largest, "is JSON", bad.file, "is not")
		}
	}
	if err != nil {
		return err
	}
	r.chooseRecords(s)
	for _, p := range s.root.keys {
		if s.root.count == len(r.files) && p.holds(arrays) && p.items.isRecord() {
			r.notes = append(r.notes, fmt.Sprintf("A file is one record. To read each object of %q as a record, take them out first, as with jq.", p.key))
		}
	}
	return nil
}

// jsonComment returns the prefix of a line that is a comment.
func jsonComment(line string) string { return comments{}.prefixOf(strings.TrimLeft(line, " \t\r\n,")) }

// takeCensus reads the files until a pass changes nothing: once, unless they have maps or records to share.
func (r *reading) takeCensus(ctx context.Context, largest dataFile) (*census, error) {
	s := &census{root: newObject(), zone: r.zone}
	in := json.Input(json.Record(), func(v json.Values, _ *struct{}, text *string) { *text = v.Text() },
		json.Options{Comment: r.source.Comment, Encoding: r.encoding})
	for {
		for _, f := range r.files {
			err := scan(ctx, f, in, visitor[string]{record: func(object *string, _ string, line int) error {
				return s.addRecord(*object, f, line)
			}})
			if s.isCrowded() {
				break
			} else if err != nil {
				return nil, err
			}
		}
		if err := s.settle(); err != nil {
			return nil, fmt.Errorf("%s: %w", largest.name, err)
		}
		if !s.reread && !s.isCrowded() {
			return s, nil
		}
		s.restart()
	}
}
