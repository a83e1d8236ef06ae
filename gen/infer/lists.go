package infer

import (
	"regexp"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/schema"
)

// listOfIntegers matches what may be a list as well as a number, such as 2,2 or 100 200. A piece with
// a leading zero, as in 2,05 or 1,000, is no item of a list.
var listOfIntegers = regexp.MustCompile(`^-?(0|[1-9]\d*)([, ](0|[1-9]\d*))+$`)

// commas is what the numbers of a column show of their commas, and of spaces between digits.
type commas struct {
	example string // quoted: the first number that may be a list
	sure    bool   // some number has one, and is no list
	short   bool   // in some number that may be a list, the first piece has under three digits
}

func (c *commas) add(number string) {
	first := strings.IndexAny(number, ", ")
	switch {
	case first < 0 || c.sure:
	case !listOfIntegers.MatchString(number):
		c.sure = true
	default:
		c.short = c.short || first < len("100")
		if c.example == "" {
			c.example = cell.Quote(number)
		}
	}
}

func (c *column) mayBeLists() bool { return c.commas.example != "" && !c.commas.sure && !c.money }

func (c *column) namedAsList() bool { return listName.MatchString(snakeCase(c.name)) }

// showsDecimalComma reports whether a column that only a decimal comma makes numbers is a reason to
// set one. Semicolons are chosen as the delimiter for the sake of such commas.
func (c *column) showsDecimalComma() bool {
	if c.mayBeLists() {
		// 1.234 beside 12,50 is no list either.
		return !c.namedAsList() && (c.delimiter == ';' || c.dotted)
	}
	return c.delimiter != ',' || c.numbers[comma].mostScale > 0
}

// chooseListOrNumber leaves as text what may be lists, unless something speaks for numbers.
func (c *column) chooseListOrNumber(f *field, mark int) {
	scalar, note := c.chooseNumber(mark)
	if !c.mayBeLists() || c.code || c.dotted {
		f.Type.Scalar = scalar
		f.note(note)
		return
	}
	example, thousands := c.commas.example, c.numbers[point].float && mark != comma
	switch {
	case c.namedAsList(), thousands && !c.commas.short && scalar != schema.String:
		f.note(example + " may be a list; if it is one number, give the field that type")
	case scalar == schema.String && !thousands && mark == unset:
		f.note(example + ` may be a list; if it is one number, make the field a decimal and set the source's decimal_mark to ","`)
	case scalar == schema.String && !thousands:
		f.note(example + " is taken for a list, as other columns have decimal points")
	case scalar == schema.String:
		f.note(note)
	default:
		f.Type.Scalar = scalar
		f.note(example + " is read as one number; if it is a list, make the field a string")
	}
}
