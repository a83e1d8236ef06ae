package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/streamgen-dev/streamgen/runtime/connector"
	"github.com/streamgen-dev/streamgen/runtime/internal/checkpoint"
	"github.com/streamgen-dev/streamgen/runtime/internal/flow"
	"github.com/streamgen-dev/streamgen/runtime/internal/input"
	"github.com/streamgen-dev/streamgen/runtime/wire"
)

// A lookup stands for its input. So rows that lack a field are not filled in with zeros, as other
// state is: they are outdated, and reread.go reads them again.

// An outdated is saved rows of lookups: one's table, or else what a source holds back for some.
type outdated struct {
	table *flow.Lookup
	held  *input.Source
	why   string
}

// rereadName is the state whose dropping keeps the rows of a lookup as they were saved.
func rereadName(t *flow.Lookup) string { return t.Node.UID + "." + t.Name + " reread" }

func (l *Loader) keepsRows(t *flow.Lookup) bool { return l.Options.Drops(rereadName(t)) }

// outdatedRows returns nil unless a section has rows of a lookup, and its migration, which gave
// changes or err, has not made them what reading would.
func (l *Loader) outdatedRows(saved checkpoint.Section, changes wire.Changes, err error) *outdated {
	for _, t := range l.Lookups() {
		if t.Node.UID != saved.Owner || t.Name != saved.Name || l.keepsRows(t) {
			continue
		}
		if err != nil {
			return &outdated{table: t, why: "its record has changed"}
		}
		if changes.Outdates() {
			return &outdated{table: t, why: describe("its record", changes)}
		}
		if why := l.recolumnedAbove(t); why != "" {
			return &outdated{table: t, why: why}
		}
	}
	for _, s := range l.Reader.Sources {
		if s.Node.UID != saved.Owner || saved.Name != input.HeldRecords {
			continue
		}
		if changes = changes.Within(input.HeldRecordPath); changes.Outdates() && len(l.rereadBelow(s)) > 0 {
			return &outdated{held: s, why: describe("their record", changes)}
		}
	}
	return nil
}

func (l *Loader) rereadBelow(s *input.Source) []*flow.Lookup {
	return slices.DeleteFunc(s.Node.Fills(), l.keepsRows)
}

// recolumnedAbove looks for the change that a map keeps out of the lookup's own record.
func (l *Loader) recolumnedAbove(t *flow.Lookup) (why string) {
	for _, source := range t.Sources() {
		out := source.Outputs[0]
		_, changes, _ := l.Matching(source.UID).Migrate(nil, l.Saved.Of(out), out.Describe().Layout) // an error has no changes
		if len(changes.Recolumned) > 0 && slices.Contains(source.Fills(), t) {
			return describe("source "+source.Name, wire.Changes{Recolumned: changes.Recolumned})
		}
	}
	return ""
}

func describe(subject string, changes wire.Changes) string {
	if len(changes.Gained) > 0 {
		return fmt.Sprintf(`%s has gained "%s"`, subject, strings.Join(changes.Gained, `", "`))
	}
	return fmt.Sprintf(`%s has another column for "%s"`, subject, strings.Join(changes.Recolumned, `", "`))
}

// keysOnly migrates the keys of a table, and gives each the zero row.
func keysOnly(m wire.Matching, saved checkpoint.Section, layout wire.Type) ([]byte, error) {
	keys := wire.Map(*layout.Key, wire.Record())
	data, _, err := m.Migrate(saved.Data, saved.Type, keys)
	if err != nil {
		return nil, err
	}
	data, _, err = wire.Migrate(data, keys, layout)
	return data, err
}

func (o *outdated) String() string {
	if o.held != nil {
		return "the rows that source " + o.held.Node.Name + " holds back for a lookup"
	}
	return fmt.Sprintf("lookup %s of %s", o.table.Name, o.table.Node.Name)
}

func (o *outdated) sources() []*flow.Node {
	if o.held != nil {
		return []*flow.Node{o.held.Node}
	}
	return o.table.Sources()
}

func (o *outdated) upstream() []*flow.Node {
	if o.held != nil {
		return o.sources()
	}
	return o.table.Upstream()
}

// mayHaveMovedOn reports whether reading the rows again may give others than the journal's records met.
func (l *Loader) mayHaveMovedOn(o *outdated) bool {
	return slices.ContainsFunc(l.Reader.Sources, func(s *input.Source) bool { return s.Traits.Live && slices.Contains(o.sources(), s.Node) })
}

// obstacle returns why rows cannot be read again, if the graph says so.
func (l *Loader) obstacle(o *outdated) error {
	if o.table == nil {
		return nil
	}
	upstream := o.table.Upstream()
	for _, n := range upstream {
		if n.Kind != flow.KindSource && !n.IsFunction() {
			return fmt.Errorf("its rows come through %s %s, which must not get records twice (%s starts the lookup empty)",
				n.Kind, n.Name, l.Spelling.Drop(o.table.Node.UID+"."+o.table.Name))
		}
	}
	for _, c := range l.Chains {
		i := slices.IndexFunc(c.Members(), func(n *flow.Node) bool { return !n.IsFunction() })
		if i >= 0 && slices.Contains(upstream, c.Head()) {
			return fmt.Errorf("%s is chained to the operators that fill it, and must not get records twice (chain: head on %[1]s parts them)", c.Members()[i].Name)
		}
	}
	return nil
}

// refuse is the error for rows that could not be read again, for a reason.
func (l *Loader) refuse(o *outdated, reason error) error {
	tables := []*flow.Lookup{o.table}
	if o.held != nil {
		tables = l.rereadBelow(o.held)
	}
	var keep []string
	for _, t := range tables {
		keep = append(keep, l.Spelling.Drop(rereadName(t)))
	}
	return fmt.Errorf("%v must be read again, as %s, but %w; otherwise change the schema back, or pass %s to keep the saved rows, with any new field zero or null",
		o, o.why, reason, strings.Join(keep, " and "))
}

// missingRows returns nil if there are none, or the user has accepted their loss.
func (l *Loader) missingRows(o *outdated, count func() (rows int, example string)) error {
	var names, accept []string
	for _, source := range o.sources() {
		lost := source.UID + "." + connector.LostInput
		if o.held != nil {
			lost = source.UID + "." + input.HeldRecords
		}
		if l.Options.Drops(lost) || l.Options.Drops(source.UID) {
			return nil
		}
		names, accept = append(names, source.Name), append(accept, l.Spelling.Drop(lost))
	}
	missing, example := count()
	if missing == 0 {
		return nil
	}
	return fmt.Errorf("source %s no longer gives %d of the saved rows, such as %s (put them back, or pass %s to go on without them)",
		strings.Join(names, " or "), missing, example, accept[0])
}

func errAhead(source, operator *flow.Node) error {
	return fmt.Errorf("source %s has rows past the checkpoint, which %s would see too early (let the earlier build read all of them, and stop it)", source.Name, operator.Name)
}

var errTied = errors.New("the checkpoint was taken among records of one timestamp, and does not say which of their rows the lookup had " +
	"(let the earlier build go on a little, and stop it)")
