package schema

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// stdio is the path of standard input or output.
const stdio = "-"

// ownFormats gives the format that an extension names.
var ownFormats = map[string]string{".csv": "csv", ".tsv": "csv", ".json": "jsonl", ".jsonl": "jsonl", ".ndjson": "jsonl"}

// foreignFormats are those that no node has. A file of one that may be text can still be read, by
// a source that sets its format: many an .xls export is CSV, and a function can parse lines of XML.
var foreignFormats = map[string]struct {
	name      string
	mayBeText bool
}{
	".xls": {"Excel", true}, ".xml": {"XML", true}, ".yaml": {"YAML", true}, ".yml": {"YAML", true}, ".html": {"HTML", true},
	".xlsx": {name: "Excel"}, ".xlsm": {name: "Excel"}, ".xlsb": {name: "Excel"}, ".ods": {name: "OpenDocument"}, ".pdf": {name: "PDF"},
	".parquet": {name: "Parquet"}, ".avro": {name: "Avro"}, ".orc": {name: "ORC"}, ".arrow": {name: "Arrow"}, ".feather": {name: "Arrow"},
	".sqlite": {name: "SQLite"}, ".duckdb": {name: "DuckDB"},
}

// foreignPacking lists the compressions and archives that are neither read nor written.
var foreignPacking = []string{".xz", ".lzma", ".bz2", ".lz4", ".lzo", ".br", ".snappy", ".deflate", ".zstd", ".gzip", ".zip", ".7z", ".rar", ".tar", ".tgz"}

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
	if format, ok := ownFormats[extension(name)]; ok {
		return format
	}
	return "csv"
}

func allTSV(paths []string) bool {
	return len(paths) > 0 && !slices.ContainsFunc(paths, func(name string) bool { return extension(name) != ".tsv" })
}

func (d *draft) readPaths() []string {
	if d.Kind == KindSink {
		if name := d.setting("path"); name != "" {
			return []string{name}
		}
		return nil
	}
	var paths []string
	words, _ := d.someWords("path")
	for _, word := range words {
		d.checkVariables(word)
		paths = append(paths, word.Value)
	}
	return paths
}

// readFileFormat returns the format of paths, or "" if a mistake hides it.
func (d *draft) readFileFormat(paths, choices []string) string {
	format := d.choice("format", choices)
	for _, name := range paths {
		if !d.checkExtension(name, format) {
			return ""
		}
	}
	if !d.lacks("format") {
		return format
	}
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

// checkExtension refuses a name that promises what the node cannot read or write. A source's format
// may correct a misleading name, which someone else chose. A sink's may not.
func (d *draft) checkExtension(name, format string) (ok bool) {
	ext := extension(name)
	foreign, isForeign := foreignFormats[ext]
	switch own := ownFormats[ext]; {
	case slices.Contains(foreignPacking, ext) && d.Kind == KindSink:
		d.errorf("path", "%q names a %s file, which streamgen cannot write; the compressions are .gz and .zst", name, ext)
	case slices.Contains(foreignPacking, ext):
		d.errorf("path", `%q names a %s file, which streamgen cannot read; repack it as .gz or .zst, or unpack it into a pipe to path: "-"`, name, ext)
	case isForeign && d.Kind == KindSink:
		d.errorf("path", "%q is %s by its extension, which streamgen cannot write; use .csv, .tsv, .json or .jsonl", name, foreign.name)
	case isForeign && !foreign.mayBeText:
		d.errorf("path", "%q is %s by its extension, which streamgen cannot read; export it as CSV or JSON", name, foreign.name)
	case isForeign && d.lacks("format"):
		d.errorf("path", "%q is %s by its extension, which streamgen cannot read; if it has a record on each line, set format", name, foreign.name)
	case d.Kind == KindSink && own != "" && format != "" && own != format:
		d.errorf("format", "%q is %s by its extension, but format is %s; change one of them", name, own, format)
	default:
		return true
	}
	return false
}

// checkArraysEnd refuses a JSON array that a live run would leave without its closing bracket.
func (p *parser) checkArraysEnd() {
	live := slices.IndexFunc(p.drafts, func(d *draft) bool { return d.Source != nil && d.Live })
	for _, d := range p.drafts {
		if live >= 0 && d.Sink != nil && d.Sink.Array {
			d.errorf("path", "%q would be one JSON array, which must end, but %s makes the run live; write a .jsonl file", d.Sink.Paths[0], p.drafts[live].what)
		}
	}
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
			for name, sink := range written {
				if surelyMatches(filepath.Clean(pattern), name) {
					sink.errorf("path", "%q is an input of %s; write somewhere else", name, d.what)
				}
			}
		}
	}
}

// surelyMatches reports whether a source's path finds name whatever the variables in them are.
// A run checks again, once it has their values.
func surelyMatches(pattern, name string) bool {
	if !slices.Equal(variable.FindAllString(pattern, -1), variable.FindAllString(name, -1)) {
		return false
	}
	// A pattern that is malformed as a glob may still be the name of a file.
	if pattern == name {
		return true
	}
	names := strings.Split(filepath.ToSlash(name), "/")
	// reached[i] says that the segments so far match names[:i].
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for segment := range strings.SplitSeq(filepath.ToSlash(pattern), "/") {
		next := make([]bool, len(reached))
		next[0] = reached[0] && segment == "**"
		for i, name := range names {
			if segment == "**" {
				next[i+1] = reached[i+1] || next[i] && matchesName("*", name)
			} else {
				next[i+1] = reached[i] && matchesName(segment, name)
			}
		}
		reached = next
	}
	return reached[len(names)]
}

// matchesName lets no wildcard match the root, a parent folder or a hidden name.
func matchesName(segment, name string) bool {
	if name == "" || name[0] == '.' && !strings.HasPrefix(segment, ".") {
		return segment == name
	}
	matches, _ := path.Match(segment, name)
	return matches
}
