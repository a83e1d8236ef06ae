// Package charset finds text encodings by name. Its tables are large, so generated code imports it
// only when a source sets `encoding`.
package charset

import (
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// Named returns the encoding with a WHATWG label, such as "gbk" or "windows-1252".
// It panics on any other name: the schema is checked before code is generated.
func Named(name string) encoding.Encoding {
	found, err := htmlindex.Get(name)
	if err != nil {
		panic(fmt.Sprintf("charset %q: %v", name, err))
	}
	if found == simplifiedchinese.GBK {
		return gbk{simplifiedchinese.GB18030}
	}
	return found
}

// gbk is GB18030 under its own name. WHATWG decodes both alike, with the characters of four bytes.
type gbk struct{ encoding.Encoding }

func (gbk) String() string { return "GBK" }
