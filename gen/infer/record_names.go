package infer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/streamgen-dev/streamgen/schema"
)

// nameRecords names the nested records after their keys. Those that would clash take the name of
// their holder too, and failing that a number.
func (r *Result) nameRecords() {
	// The last two are generated and built in.
	taken := map[string]bool{r.RecordName: true, "NewPipeline": true, schema.Reject.Name: true}
	wanted := map[string]int{}
	for _, record := range r.nested {
		record.Name = record.plainName()
		wanted[record.Name]++
	}
	for _, record := range r.nested { // a holder has its last name by the time it is needed
		base := record.Name
		if first := record.uses[0]; taken[base] || wanted[base] > 1 || first.twin {
			holder := r.RecordName
			if first.holder != nil {
				holder = first.holder.Name
			}
			if strings.HasSuffix(holder, base) {
				base = "Detail"
			}
			base = recordName(holder + base)
		}
		name := base
		for n := 2; taken[name]; n++ {
			name = schema.GoName(base + "_" + strconv.Itoa(n))
		}
		record.Name, taken[name] = name, true
	}
}

func recordName(words string) string {
	return schema.GoName(cmp.Or(identifier(words, "data"), "object"))
}

// plainName is what the record would be called if it were the only one.
func (n *nestedRecord) plainName() string {
	var names []string
	for _, u := range n.uses {
		if name := u.name(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	const mostJoined = 3
	switch common := commonEnding(names); {
	case common != "": // billing_address and shipping_address
		return recordName(common)
	case len(names) == 2:
		return recordName(names[0] + "_or_" + names[1])
	case len(n.fields) <= mostJoined: // no key speaks for the others, so it is named as LatLon is
		var words []string
		for _, f := range n.fields {
			words = append(words, f.Name)
		}
		return recordName(strings.Join(words, "_"))
	}
	return recordName(names[0])
}

// name is what one value of the field is called, in snake case.
func (u use) name() string {
	name := snakeCase(u.key)
	switch stem, isList := strings.CutSuffix(name, "_list"); {
	case u.twin:
		return "row"
	case !u.collected:
		return name
	case isList:
		return singular(stem)
	case singular(name) == name:
		return name + "_item"
	}
	return singular(name)
}

// commonEnding returns the words that all names end with.
func commonEnding(names []string) string {
	ending := names[0]
	for _, name := range names {
		for ending != "" && !strings.HasSuffix("_"+name, "_"+ending) {
			_, ending, _ = strings.Cut(ending, "_")
		}
	}
	return ending
}
