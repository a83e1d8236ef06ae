package runtime

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
)

// Null is a value that may be absent: the Go form of a field type that ends in "?".
// It is null to encoding/json, and NULL to database/sql and pgx.
type Null[T any] struct {
	V     T
	Valid bool
}

// Some returns v as a Null that is present.
func Some[T any](v T) Null[T] { return Null[T]{V: v, Valid: true} }

// MarshalJSON writes V, or null.
func (n Null[T]) MarshalJSON() ([]byte, error) {
	if !n.Valid {
		return []byte("null"), nil
	}
	return json.Marshal(n.V)
}

// UnmarshalJSON reads a T, or null.
func (n *Null[T]) UnmarshalJSON(text []byte) error {
	var v *T
	if err := json.Unmarshal(text, &v); err != nil {
		return err
	}
	*n = Null[T]{}
	if v != nil {
		*n = Some(*v)
	}
	return nil
}

// Scan implements [sql.Scanner].
func (n *Null[T]) Scan(value any) error { return (*sql.Null[T])(n).Scan(value) }

// Value implements [driver.Valuer].
func (n Null[T]) Value() (driver.Value, error) { return sql.Null[T](n).Value() }
