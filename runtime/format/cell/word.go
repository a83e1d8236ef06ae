package cell

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unsafe"
)

// Bytes reads base64.
func Bytes(s string) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(s)
	if err != nil {
		return "", refuse(s, "base64", errors.New("expected A-Z, a-z, 0-9, + and /, padded with = to a multiple of four"))
	}
	return unsafe.String(unsafe.SliceData(decoded), len(decoded)), nil
}

// AppendBytes appends v as base64.
func AppendBytes(dst []byte, v string) []byte {
	return base64.StdEncoding.AppendEncode(dst, unsafe.Slice(unsafe.StringData(v), len(v)))
}

// NotAWord is the error for text that is none of the words of an enum.
func NotAWord(text, enum string, words ...string) error {
	const mostShown = 12
	expected := strings.Join(words[:min(len(words), mostShown)], ", ")
	if len(words) > mostShown {
		expected += fmt.Sprintf(" and %d more", len(words)-mostShown)
	}
	return refuse(text, "a word of "+enum, fmt.Errorf("it has %s", expected))
}

// CheckWord returns an error if word, which user code may have made up, is not one that parse knows.
func CheckWord[E ~string](column string, word E, parse func(string) (E, error)) error {
	if word == "" {
		return fmt.Errorf(`column %q: the enum has not been set; if it may be absent, end the field's type with "?"`, column)
	}
	if _, err := parse(string(word)); err != nil {
		return fmt.Errorf("column %q: %w", column, err)
	}
	return nil
}
