package kafka

import (
	"encoding/binary"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Headers are copied into a batch's text, so that they count towards its size and keep no reply of a
// broker alive. Each is the lengths of its name and of its value, which is -1 for null, and then the two.

const lengthsSize = 8

func headersSize(headers []kgo.RecordHeader) (size int) {
	for _, h := range headers {
		size += lengthsSize + len(h.Key) + len(h.Value)
	}
	return size
}

func writeHeaders(text *strings.Builder, headers []kgo.RecordHeader) {
	for _, h := range headers {
		valueLength := len(h.Value)
		if h.Value == nil {
			valueLength = -1
		}
		var lengths [lengthsSize]byte
		binary.LittleEndian.PutUint32(lengths[:], uint32(len(h.Key)))
		binary.LittleEndian.PutUint32(lengths[4:], uint32(valueLength))
		text.Write(lengths[:])
		text.WriteString(h.Key)
		text.Write(h.Value)
	}
}

// lastHeader returns the value of the last header of that name in text. A null one is not found.
func lastHeader(text, name string) (value string, found bool) {
	length := func(at int) int { return int(int32(binary.LittleEndian.Uint32([]byte(text[at : at+4])))) }
	for text != "" {
		nameEnd, valueLength := lengthsSize+length(0), length(4)
		end := nameEnd + max(valueLength, 0)
		if text[lengthsSize:nameEnd] == name {
			value, found = text[nameEnd:end], valueLength >= 0
		}
		text = text[end:]
	}
	return value, found
}
