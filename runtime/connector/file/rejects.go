package file

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
)

// Rejects returns the sink of the -rejects flag, which writes JSON Lines.
func Rejects(path string) connector.Sink[connector.Reject] {
	return rejectsSink{Sink[connector.Reject]{Path: path, Formats: []format.Output[connector.Reject]{rejectFormat{}}}}
}

type rejectsSink struct{ Sink[connector.Reject] }

// Describe leaves out the advice to use -sink.
func (s rejectsSink) Describe() (connector.SinkTraits[connector.Reject], error) {
	traits, err := s.Sink.Describe()
	if traits.File == "-" {
		traits.Unshared = noStandardOutput
	}
	return traits, err
}

type rejectFormat struct{}

func (rejectFormat) Name() string { return "jsonl" }

func (rejectFormat) Header() []byte { return nil }

func (rejectFormat) Append(dst []byte, rejects []connector.Reject) ([]byte, int, error) {
	text := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	for i, r := range rejects {
		if len(r.RawBytes) == 0 && !utf8.ValidString(r.Raw) {
			r.RawBytes = []byte(r.Raw)
		}
		if err := encoder.Encode(r); err != nil {
			return text.Bytes(), i, err
		}
	}
	return text.Bytes(), len(rejects), nil
}
