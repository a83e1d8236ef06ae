package kafka

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/format"
	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/json"
	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

// A Source reads the committed messages of every partition of a topic.
type Source[T any] struct {
	Topic  Topic
	Group  string // told the offsets of each checkpoint, and never asked for them; may be empty
	Latest bool   // with no checkpoint, start at the end

	Parse        func(value string) (T, error)
	OwnReasons   bool                                                  // Parse is the user's
	SetKey       func(record *T, key string, syntax cell.Syntax) error // nil if keys are ignored
	KeySyntax    cell.Syntax
	SetTombstone func(record *T) // nil if a null value is a bad record

	// The columns of those two fields, which a JSON value may leave out. Empty for other formats.
	KeyColumn, TombstoneColumn string
}

// Describe implements connector.Source.
func (s Source[T]) Describe() connector.SourceTraits {
	return connector.SourceTraits{Live: true, OwnReasons: s.OwnReasons, Unshared: "it reads Kafka, unless -source NAME=PATH names a file"}
}

// Open implements connector.Source. It waits for a cluster that is down.
func (s Source[T]) Open(ctx context.Context, reading connector.Reading[T]) error {
	var env environment
	group := env.expand("group", s.Group)
	topic, err := s.Topic.expand(&env)
	if err != nil {
		return err
	}
	client, err := connect(topic, reading.Log, reading.Health)
	if err != nil {
		return err
	}
	r := newReader(client, group)
	r.uid, r.timed, r.broadcasts, r.idleAfter = reading.UID, reading.Timed, reading.Broadcasts, reading.IdleAfter
	reading.Health.MeasureLag(health.Messages, r.lag)
	d := &decoder[T]{s, memberOf(s.KeyColumn), memberOf(s.TombstoneColumn)}
	r.announce = func(p *partition) {
		reading.Add(connector.Partition[T]{
			Name:  p.name,
			Start: p.given.encode(),
			Waits: true,
			Next: func(ctx context.Context, size int) (connector.Block[T], error) {
				piece, err := p.next(ctx, size)
				return d.block(piece), err
			},
			Saved: func(saved []byte) { r.commits.note(p.id, saved) },
			Close: r.close,
		})
	}
	return r.open(ctx, reading.Saved, s.Latest)
}

type decoder[T any] struct {
	Source[T]
	key, tombstone member
}

func (d *decoder[T]) block(p piece) connector.Block[T] {
	block := connector.Block[T]{Position: p.after.encode(), CaughtUp: p.caughtUp, Idle: p.idle}
	if len(p.messages) == 0 {
		return block
	}
	first, last := p.messages[0], p.messages[len(p.messages)-1]
	block.Text, block.Line = p.text[first.start:last.end], first.offset
	block.Decode = func(_ string, rows *format.Rows[T]) {
		var zero T
		for i := range p.messages {
			m := &p.messages[i]
			span := format.Span{Line: int32(m.offset - first.offset), Start: int32(m.split - first.start), End: int32(m.end - first.start)}
			rows.Records = append(rows.Records, zero)
			n := len(rows.Records) - 1
			if err := d.decode(&rows.Records[n], m, p.text[m.start:m.split], p.text[m.split:m.end]); err != nil {
				rows.Records, rows.Bad = rows.Records[:n], append(rows.Bad, format.BadRecord{Span: span, Reason: err.Error()})
				continue
			}
			rows.Spans = append(rows.Spans, span)
		}
	}
	return block
}

func (d *decoder[T]) decode(record *T, m *message, key, value string) error {
	keyed := m.hasKey && d.SetKey != nil
	var valueErr error
	switch {
	case m.hasValue:
		*record, valueErr = d.parse(value, key, keyed)
	case d.SetTombstone == nil:
		return fmt.Errorf("the message with key %s has a null value; to read it as a deletion, name a bool field in kafka.tombstone", cell.Quote(key))
	case !keyed:
		return errors.New("the message has neither key nor value, so it cannot say what it deletes")
	default:
		d.SetTombstone(record)
	}
	if !keyed {
		return valueErr
	}
	const advice = "keys are read as text; without kafka.key, the field is read from the value"
	if !utf8.ValidString(key) {
		return fmt.Errorf("message key: %s is not UTF-8 (%s)", cell.Quote(key), advice)
	}
	if err := d.SetKey(record, key, d.KeySyntax); err != nil {
		return fmt.Errorf("message key: %w (%s)", err, advice)
	}
	return valueErr
}

// parse reads a value, after adding the members that the message itself supplies.
func (d *decoder[T]) parse(value, key string, keyed bool) (T, error) {
	addKey, addTombstone := keyed && d.key.missingFrom(value), d.tombstone.missingFrom(value)
	record, err := d.Parse(d.complete(value, key, addKey, addTombstone))
	if err == nil {
		return record, nil
	}
	// What looked like a member may have been a string, or the member of an inner object.
	mayAddKey, mayAddTombstone := keyed && d.key.lead != "", d.tombstone.lead != ""
	for _, add := range [][2]bool{{mayAddKey, addTombstone}, {addKey, mayAddTombstone}, {mayAddKey, mayAddTombstone}} {
		if add != [2]bool{addKey, addTombstone} {
			if record, err := d.Parse(d.complete(value, key, add[0], add[1])); err == nil {
				return record, nil
			}
		}
	}
	return record, err
}

// complete adds members at the end of a JSON object. It leaves any other value for Parse to refuse.
func (d *decoder[T]) complete(value, key string, addKey, addTombstone bool) string {
	if !addKey && !addTombstone {
		return value
	}
	const space = " \t\r\n"
	body, closed := strings.CutSuffix(strings.TrimRight(value, space), "}")
	if !closed {
		return value
	}
	text := append(make([]byte, 0, 256), body...)
	comma := ","
	if strings.HasSuffix(strings.TrimRight(body, space), "{") {
		comma = ""
	}
	if addKey {
		text, comma = json.AppendString(append(append(text, comma...), d.key.lead...), key), ","
	}
	if addTombstone {
		text = append(append(append(text, comma...), d.tombstone.lead...), "false"...)
	}
	return string(append(text, '}'))
}

// A member is a column of a JSON value that need not be there.
type member struct {
	lead string // its name and a colon; empty if there is no such column
	sign string // what any value that has it contains
}

func memberOf(column string) member {
	if column == "" {
		return member{}
	}
	innermost := column[strings.LastIndexByte(column, '.')+1:]
	sign := string(json.AppendString(nil, innermost))
	if innermost != column {
		sign = sign[1:] // "a.b" may be one name or two
	}
	return member{lead: string(json.AppendString(nil, column)) + ":", sign: sign}
}

func (m member) missingFrom(value string) bool { return !strings.Contains(value, m.sign) }
