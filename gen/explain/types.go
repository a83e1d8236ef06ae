package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/streamgen-dev/streamgen/schema"
)

type jsonEnum struct {
	Name    string   `json:"name"`
	Package string   `json:"package,omitzero"` // if it is imported
	Words   []string `json:"words"`
}

type jsonRecord struct {
	Name    string      `json:"name"`
	Package string      `json:"package,omitzero"` // if it is imported
	Fields  []jsonField `json:"fields"`
}

type jsonField struct {
	Name string      `json:"name"`
	Type string      `json:"type"`
	Meta schema.Meta `json:"meta,omitzero"`
}

// typesOf lists the enums and records that p can name, those that it imports first.
func typesOf(p *schema.Pipeline) (enums []jsonEnum, records []jsonRecord) {
	for _, from := range append(slices.Clone(p.Imports), p) {
		pkg := from.Package
		if from == p {
			pkg = ""
		}
		for _, enum := range from.Enums {
			e := jsonEnum{Name: enum.Name, Package: pkg}
			for _, word := range enum.Words {
				e.Words = append(e.Words, word.Name)
			}
			enums = append(enums, e)
		}
		for _, record := range from.Records {
			r := jsonRecord{Name: record.Name, Package: pkg}
			for _, f := range record.Fields {
				r.Fields = append(r.Fields, jsonField{f.Name, f.Type.String(), f.Meta})
			}
			records = append(records, r)
		}
	}
	return enums, records
}

func writeTypes(b *strings.Builder, p *schema.Pipeline) {
	line := func(name, pkg, brackets string, parts []string) {
		if pkg != "" {
			name += ", of package " + pkg
		}
		fmt.Fprintf(b, "  %s: %c%s%c\n", name, brackets[0], printable(strings.Join(parts, ", ")), brackets[1])
	}
	b.WriteString("\ntypes\n")
	enums, records := typesOf(p)
	for _, e := range enums {
		line(e.Name, e.Package, "[]", e.Words)
	}
	for _, r := range records {
		var fields []string
		for _, f := range r.Fields {
			text := f.Name + ": " + f.Type
			if f.Meta != "" {
				text += " from meta " + string(f.Meta)
			}
			fields = append(fields, text)
		}
		line(r.Name, r.Package, "{}", fields)
	}
}
