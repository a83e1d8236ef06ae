package infer

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/json"
	"github.com/streamgen-dev/streamgen/schema"
)

// An object deeper than this, or with more keys, is taken for data and kept whole as a string.
// Both are arbitrary.
const (
	maxDepth      = 6
	maxNestedKeys = 200
)

// gap is what may stand between the first tokens of JSON: space, NUL bytes and lines of comment.
const gap = `(?:[\s\x00\x{FEFF}]|(?:#|//)[^\r\n]*[\r\n])*`

var (
	looksLikeJSON = regexp.MustCompile(`^` + gap + `(\[` + gap + `\]\s*$|(\[` + gap + `)?\{` + gap + `["}])`).MatchString
	isObjectList  = regexp.MustCompile(`^\[\s*\{`).MatchString
)

func isJSON(f dataFile, s sample) bool {
	return schema.FormatOf(f.path) == "jsonl" || looksLikeJSON(s.head)
}

// A key is what is known of one key of the objects at one place.
type key struct {
	*column
	keys    []*key
	byName  map[string]*key
	objects int  // among its values
	whole   bool // it is not to be split into its keys
}

func (r *reading) profileJSON(ctx context.Context, largest dataFile, _ sample) ([]*column, error) {
	root, err := r.readObjects(ctx)
	if bad, ok := errors.AsType[*badRecord](err); ok {
		if r.source.Comment = jsonComment(bad.text); r.source.Comment != "" {
			root, err = r.readObjects(ctx)
		}
	}
	if bad, ok := errors.AsType[*badRecord](err); ok && bad.file != largest {
		if s, err := r.takeSample(ctx, bad.file); err == nil && !isJSON(bad.file, s) {
			return nil, mismatch(largest, "is JSON", bad.file, "is not")
		}
	}
	if err != nil {
		return nil, err
	}
	var columns []*column
	seen := map[string]bool{}
	for _, c := range root.leaves(nil) {
		if c.name == "" {
			r.notes = append(r.notes, "A key has no name, and is not read.")
			continue
		}
		if seen[c.name] { // as both {"a.b": 1} and {"a": {"b": 1}}, which one column reads
			continue
		}
		seen[c.name] = true
		c.empty = root.objects - c.present
		if c.objectList && root.objects == len(r.files) {
			r.notes = append(r.notes, fmt.Sprintf("A file is one record, with the objects of %q as one string. To read each as a record, take them out first, as with jq.", c.name))
		}
		columns = append(columns, c)
	}
	if len(columns) > maxColumns {
		return nil, fmt.Errorf("%s: the objects have more than the limit of %d keys", largest.name, maxColumns)
	}
	return columns, nil
}

// jsonComment returns the prefix of a line that is a comment.
func jsonComment(line string) string { return comments{}.prefixOf(strings.TrimLeft(line, " \t\r\n,")) }

func (r *reading) readObjects(ctx context.Context) (*key, error) {
	root := &key{column: newColumn("", r.zone), byName: map[string]*key{}}
	in := json.Input(json.Record(), func(o json.Values, _ *struct{}, text *string) { *text = o.Text() }, json.Options{Comment: r.source.Comment, Encoding: r.encoding})
	for _, f := range r.files {
		err := scan(ctx, f, in, visitor[string]{record: func(object *string, _ string, line int) error {
			return root.addObject(*object, 0, f, line)
		}})
		if err != nil {
			return nil, err
		}
	}
	return root, nil
}

func (k *key) addObject(text string, depth int, f dataFile, line int) (err error) {
	k.objects++
	walkErr := json.Walk(text, func(name, value string, kind json.Kind) {
		child := k.byName[name]
		switch {
		case child != nil:
		case depth > 0 && len(k.keys) >= maxNestedKeys:
			k.whole = true
			return
		case len(k.keys) >= maxColumns:
			err = fmt.Errorf("the objects have more than the limit of %d keys", maxColumns)
			return
		default:
			path := strings.Clone(name)
			if depth > 0 {
				path = k.name + "." + name
			}
			child = &key{column: newColumn(path, k.zone), byName: map[string]*key{}}
			k.keys, k.byName[strings.Clone(name)] = append(k.keys, child), child
		}
		if child.file != f {
			child.startFile(f, 0)
		}
		child.addJSON(value, kind, line)
		if kind == json.Composite && value[0] == '{' && depth < maxDepth && !child.whole {
			if childErr := child.addObject(value, depth+1, f, line); childErr != nil {
				err = childErr
			}
		} else if kind != json.Null {
			child.whole = true
		}
	})
	if walkErr != nil {
		return walkErr
	}
	return err
}

func (k *key) leaves(columns []*column) []*column {
	for _, child := range k.keys {
		if child.whole || len(child.keys) == 0 {
			columns = append(columns, child.column)
		} else {
			columns = child.leaves(columns)
		}
	}
	return columns
}

// addJSON takes note of a value. What JSON writes as a string stays one, unless it is a time or money.
func (c *column) addJSON(value string, kind json.Kind, line int) {
	switch {
	case kind == json.Null:
		return
	case kind == json.NotFinite && value == "NaN":
		c.addMarker(value)
		c.bareNaN = true
	case kind == json.String && strings.TrimSpace(value) == "":
		c.blank = true
	case kind == json.String && cell.LooksNull(value):
		c.addMarker(value)
	default:
		c.add(value, line)
		c.objectList = c.objectList || kind == json.Composite && isObjectList(value)
		c.numbers[comma] = numberFit{}
		if kind == json.String {
			c.isBool = false
			if !c.money || strings.Contains(value, ",") {
				c.numbers = [len(marks)]numberFit{}
			}
		}
	}
	c.present++
}

func (r *reading) verifyJSON(ctx context.Context, file dataFile, node *schema.Node) error {
	s, record := node.Source, node.Outputs[0].Record
	options := json.Options{
		Comment: s.Comment, Encoding: r.encoding, Zone: r.zone, RepeatedHour: repeatedHours[s.RepeatedHour],
		DecimalMark: firstByte(s.DecimalMark), NullValues: s.NullValues,
	}
	var columns []json.Column
	for _, f := range record.Fields {
		columns = append(columns, json.Column{Name: f.Column})
	}
	return scan(ctx, file, json.Input(json.Record(columns...), func(o json.Values, _, _ *struct{}) {
		for i, f := range record.Fields {
			if f.Type.Nullable && !o.Has(i) {
				continue
			}
			switch f.Type.Scalar {
			case schema.String:
				o.String(i)
			case schema.Bool:
				o.Bool(i)
			case schema.Int32, schema.Int64:
				o.Int64(i)
			case schema.Float64:
				o.Float64(i)
			case schema.Decimal:
				o.Decimal(i)
			case schema.Date:
				o.Date(i, f.Format)
			case schema.Timestamp:
				o.Timestamp(i, f.Format)
			}
		}
	}, options), visitor[struct{}]{})
}
