package json

// A Shape says which parts of a record, a list or a map are read. That of any other type is nil.
type Shape struct {
	form    form
	columns []Column
	elem    *Shape
}

type form uint8

const (
	formRecord form = iota
	formList
	formMap
)

// A Column is what one field of a record reads.
type Column struct {
	Name     string // a dot descends into an object
	Shape    *Shape
	Nullable bool // its key may be absent
	// Expected is the field's name if it is nullable but not optional, so that some object of each
	// file should have its key.
	Expected string
}

// Record is the shape of an object with those columns.
func Record(columns ...Column) *Shape { return &Shape{form: formRecord, columns: columns} }

// List is the shape of an array.
func List(item *Shape) *Shape { return &Shape{form: formList, elem: item} }

// Map is the shape of an object whose keys are data.
func Map(value *Shape) *Shape { return &Shape{form: formMap, elem: value} }
