package schema

import (
	"cmp"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/htmlindex"
)

// stdio is the path of standard input or output.
const stdio = "-"

var (
	csvOptions   = []string{"header", "delimiter", "trim", "spreadsheet", "quote", "escape", "multiline", "skip_after_header", "skip_footer"}
	valueOptions = []string{"decimal_mark", "null_values", "timezone", "repeated_hour"} // for CSV cells and JSON strings
	fileOptions  = []string{"encoding", "skip_rows", "comment", "follow", "reload"}
)

func (p *parser) readSource(d *draft) {
	d.Kind = KindSource
	d.require("record")
	record := d.record("record")
	d.Outputs = []*Stream{{Node: d.Node, Record: record}}

	s := &Source{Endpoint: d.readEndpoint(sourceFormats)}
	d.Source = s
	if s.Kafka != nil {
		d.readKafkaSource(s.Kafka, record)
	}
	s.Timezone = d.timezone()
	s.Encoding = d.readEncoding()
	s.SkipRows = d.integer("skip_rows", 0, math.MaxInt32)
	s.SkipAfterHeader = d.integer("skip_after_header", 0, math.MaxInt32)
	if d.get("skip_footer") != nil {
		lines := d.integer("skip_footer", 0, math.MaxInt32)
		s.SkipFooter = &lines
	}
	s.Comment = d.line("comment")
	s.NoQuote = d.choice("quote", quotes) == "none"
	s.Escape = d.choice("escape", escapes) != ""
	if d.get("multiline") != nil {
		multiline := d.boolean("multiline", false)
		s.Multiline = &multiline
	}
	s.RepeatedHour = d.choice("repeated_hour", repeatedHours)
	s.Trim = d.boolean("trim", true)
	s.NullValues = d.readNullValues()
	s.Follow = d.boolean("follow", false)
	s.Reload = d.positiveDuration("reload")
	d.checkWatchedFiles()

	d.endless = s.Follow || s.Kafka != nil
	d.Live = d.endless || s.Custom || s.Reload > 0
	d.unsure = d.unsure || d.misspelled["follow"] || !d.Live && len(s.Paths) == 0
	if d.Timed = d.has("event_time"); d.Timed {
		s.EventTime = d.readEventTime(record)
	}
}

func (p *parser) readSink(d *draft) {
	d.Kind = KindSink
	d.main = d.addInput(d.object, &d.From)
	d.Sink = &Sink{Endpoint: d.readEndpoint(sinkFormats)}
	d.Sink.Spreadsheet = d.boolean("spreadsheet", false)
	d.Sink.Array = d.Sink.Format == "jsonl" && d.lacks("format") && len(d.Sink.Paths) == 1 && extension(d.Sink.Paths[0]) == ".json"
}

func (d *draft) readEndpoint(formats []string) Endpoint {
	var e Endpoint
	custom := d.boolean("custom", false) || d.misspelled["custom"]
	switch {
	case d.has("path"):
		const why = "cannot go with path; choose one of path, kafka and custom"
		d.refuse(why, "kafka")
		if custom {
			d.refuse(why, "custom")
		}
		e.Paths = d.readPaths()
		if e.Format = d.choice("format", formats); d.lacks("format") {
			e.Format = d.formatOfPaths(e.Paths)
		}
	case d.has("kafka"):
		if custom {
			d.refuse("cannot go with kafka; choose one of path, kafka and custom", "custom")
		}
		d.refuse("applies only to files, not to kafka", slices.Concat(csvOptions, fileOptions)...)
		e.Kafka = &Kafka{}
		if e.Format = cmp.Or(d.choice("format", formats), "jsonl"); e.Format == "csv" {
			d.errorf("format", "a Kafka value cannot be csv; use %s", orList(formats[1:]))
		}
	case custom:
		d.refuse(`does not apply with "custom: true", where your code handles whole records`,
			slices.Concat([]string{"format"}, valueOptions, csvOptions, fileOptions)...)
		e.Custom = true
	case !d.unreadable:
		d.p.errorf(d.at, `%s needs one of "path", "kafka" and "custom: true"`, d.what)
	}
	if e.Format != "csv" && e.Format != "" {
		d.refuse("applies only to csv, and the format here is "+e.Format, csvOptions...)
	}
	if e.Format == "custom" {
		d.refuse("does not apply to format custom, whose function parses the values", valueOptions...)
	}
	if e.Format == "jsonl" && d.Kind == KindSink {
		d.refuse("does not apply to JSON, whose numbers are written with a dot", "decimal_mark")
	}
	e.Header = d.boolean("header", true)
	e.DecimalMark = d.choice("decimal_mark", decimalMarks)
	e.Delimiter = d.readDelimiter()
	// A source with a header finds its delimiter there.
	if e.Delimiter == "" && e.Format == "csv" && (d.Kind == KindSink || !e.Header) && allTSV(e.Paths) {
		e.Delimiter = "\t"
	}
	return e
}

func (d *draft) readPaths() []string {
	if d.Kind == KindSink {
		if name := d.text("path"); name != "" {
			return []string{name}
		}
		return nil
	}
	var paths []string
	words, _ := d.someWords("path")
	for _, word := range words {
		paths = append(paths, word.Value)
	}
	return paths
}

func compressed(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".gz" || ext == ".zst"
}

// extension returns that of the file inside a compressed one.
func extension(name string) string {
	if compressed(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return strings.ToLower(path.Ext(name))
}

// FormatOf returns the format of a source or sink that names this path and no format.
func FormatOf(name string) string {
	if ext := extension(name); ext == ".jsonl" || ext == ".ndjson" || ext == ".json" {
		return "jsonl"
	}
	return "csv"
}

func allTSV(paths []string) bool {
	return len(paths) > 0 && !slices.ContainsFunc(paths, func(name string) bool { return extension(name) != ".tsv" })
}

func (d *draft) formatOfPaths(paths []string) string {
	format := ""
	for _, name := range paths {
		this := FormatOf(name)
		if format != "" && this != format {
			d.errorf("path", "%q looks like %s and %q like %s; set format, or declare a source for each", paths[0], format, name, this)
			return ""
		}
		format = this
	}
	return format
}

func (d *draft) readDelimiter() string {
	v := d.get("delimiter")
	if v == nil {
		return ""
	}
	if v.Value == `\t` { // outside double quotes, YAML leaves the escape as it is
		return "\t"
	}
	if utf8.RuneCountInString(v.Value) != 1 || strings.ContainsAny(v.Value, "\"\r\n\x00\uFFFD") {
		d.wrong("delimiter", `one character in quotes, such as ";", "|" or "\t", other than a quote or a line break`)
		return ""
	}
	return v.Value
}

func (d *draft) readEncoding() string {
	name := d.text("encoding")
	if name != "" && !IsEncoding(name) {
		d.wrong("encoding", EncodingHint)
	}
	return name
}

// EncodingHint says what IsEncoding accepts.
const EncodingHint = "a name such as utf-8, utf-16le, windows-1252, latin1, gbk or shift_jis"

// IsEncoding reports whether a source can have name as its encoding.
func IsEncoding(name string) bool {
	encoding, err := htmlindex.Get(name)
	// The index maps encodings that it does not decode to one called "replacement".
	canonical, _ := htmlindex.Name(encoding)
	return err == nil && canonical != "replacement"
}

// readNullValues takes each value as it was typed, for NULL and null are the usual ones.
func (d *draft) readNullValues() []string {
	v := d.get("null_values")
	if v == nil || isBlank(v) {
		return nil
	}
	var values []string
	for _, item := range items(v) {
		if item.Kind != yaml.ScalarNode {
			d.errorAt(item, "null_values takes text or a list of texts, and this is %s", describe(item))
		}
		values = append(values, item.Value)
	}
	return values
}

func (d *draft) checkWatchedFiles() {
	s := d.Source
	switch {
	case s.Follow && s.Reload > 0:
		d.refuse("cannot go with follow; follow adds a file's new lines, and reload replaces all of it", "reload")
		s.Reload = 0
	case s.Reload > 0 && d.has("event_time"):
		d.refuse("cannot go with event_time, as a reloaded table has no place in time; use follow for timed changes", "reload")
		s.Reload = 0
	case slices.Contains(s.Paths, stdio) && s.Follow:
		d.refuse("does not apply to standard input, which is read as it arrives", "follow")
	case slices.Contains(s.Paths, stdio):
		d.refuse("does not apply to standard input, which cannot be read again", "reload")
		s.Reload = 0
	case s.Follow && slices.ContainsFunc(s.Paths, compressed):
		d.refuse("cannot tail a compressed file", "follow")
	}
}

func (d *draft) readEventTime(record *Record) *EventTime {
	o := d.child("event_time", eventTimeKeys)
	o.require("field")
	if !d.Live && !d.unsure && !slices.Contains(d.Source.Paths, stdio) {
		o.refuse("applies only to live input: follow, kafka, custom or standard input", "idle_after", "advance_when_idle")
	}
	t := &EventTime{
		Field:           o.field("field", record),
		AcceptLate:      o.choice("late", lateChoices) == "accept",
		MaxAhead:        o.durationOrNever("max_ahead"),
		IdleAfter:       o.durationOrNever("idle_after"),
		AdvanceWhenIdle: o.boolean("advance_when_idle", false),
	}
	t.MaxDelay, _ = o.duration("max_delay")
	switch f := t.Field; {
	case f == nil:
	case f.Type.Scalar != Timestamp && f.Type.Scalar != Date:
		o.errorf("field", "%q has type %s, not timestamp or date; a number is read as a timestamp with format unix or unix_ms", f.Name, f.Type)
	case f.Type.Nullable:
		o.errorf("field", "%q is nullable, but every record needs a time; drop the ? from its type", f.Name)
	}
	return t
}

// checkPaths refuses two users of one standard stream, and sinks that would write over other files of the pipeline.
func (p *parser) checkPaths() {
	var stdin *draft
	written := map[string]*draft{}
	for _, d := range p.drafts {
		if d.Sink == nil || len(d.Sink.Paths) == 0 {
			continue
		}
		name := filepath.Clean(d.Sink.Paths[0])
		if first := written[name]; first != nil {
			d.errorf("path", "%s also writes %q; give each its own path, or list both streams in one sink's from", first.what, name)
		} else {
			written[name] = d
		}
	}
	delete(written, stdio)
	for _, d := range p.drafts {
		if d.Source == nil {
			continue
		}
		for _, pattern := range d.Source.Paths {
			if pattern == stdio {
				if stdin != nil {
					d.errorf("path", "%s already reads standard input, which can be read once", stdin.what)
				}
				stdin = d
			}
			pattern = filepath.Clean(pattern)
			for name, sink := range written {
				// A pattern that is malformed as a glob may still be the name of a file.
				if matched, _ := filepath.Match(pattern, name); matched || pattern == name {
					sink.errorf("path", "%q is an input of %s; write somewhere else", name, d.what)
				}
			}
		}
	}
}
