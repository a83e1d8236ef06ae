// Package filetype says what a file's extension promises, so that the paths in a schema and those
// given to a run are judged alike.
package filetype

import (
	"bytes"
	"regexp"
)

// A Kind says how much of a type of file streamgen can use.
type Kind uint8

// The kinds of type. An extension that promises nothing, such as .log, is Unknown.
const (
	Unknown Kind = iota
	Own          // a node may have it as its format
	Text         // no node has it, but a source may still read it by lines
	Binary
	Packed // a compression or an archive other than .gz and .zst
)

// A Type is what an extension names.
type Type struct {
	Name string // for Own, as a schema's format spells it
	Kind Kind
}

// MayBeText reports whether a parse function can take the lines of such a file.
func (t Type) MayBeText() bool { return t.Kind != Binary && t.Kind != Packed }

// Of returns the type of an extension, which is in lower case and has its dot.
func Of(extension string) Type { return types[extension] }

var types = map[string]Type{
	".csv": {"csv", Own}, ".tsv": {"csv", Own}, ".json": {"jsonl", Own}, ".jsonl": {"jsonl", Own}, ".ndjson": {"jsonl", Own},

	".xml": {"XML", Text}, ".html": {"HTML", Text}, ".htm": {"HTML", Text}, ".yaml": {"YAML", Text}, ".yml": {"YAML", Text},
	".toml": {"TOML", Text}, ".sql": {"SQL", Text}, ".md": {"Markdown", Text}, ".geojson": {"GeoJSON", Text},
	".xls": {"Excel", Text}, // many an export of that name is CSV

	".xlsx": {"Excel", Binary}, ".xlsm": {"Excel", Binary}, ".xlsb": {"Excel", Binary}, ".ods": {"OpenDocument", Binary},
	".docx": {"Word", Binary}, ".pdf": {"PDF", Binary},
	".parquet": {"Parquet", Binary}, ".pq": {"Parquet", Binary}, ".avro": {"Avro", Binary}, ".orc": {"ORC", Binary},
	".arrow": {"Arrow", Binary}, ".arrows": {"Arrow", Binary}, ".feather": {"Arrow", Binary},
	".sqlite": {"SQLite", Binary}, ".sqlite3": {"SQLite", Binary}, ".duckdb": {"DuckDB", Binary}, ".dbf": {"dBase", Binary},
	".msgpack": {"MessagePack", Binary}, ".cbor": {"CBOR", Binary}, ".bson": {"BSON", Binary},
	".h5": {"HDF5", Binary}, ".hdf5": {"HDF5", Binary}, ".npy": {"NumPy", Binary}, ".pkl": {"a pickle", Binary},

	".zip": {"zip", Packed}, ".tar": {"tar", Packed}, ".tgz": {"tar", Packed}, ".7z": {"7z", Packed}, ".rar": {"RAR", Packed},
	".gzip": {"gzip", Packed}, ".zstd": {"zstd", Packed}, ".bz2": {"bzip2", Packed}, ".xz": {"xz", Packed}, ".lzma": {"LZMA", Packed},
	".lz4": {"LZ4", Packed}, ".lzo": {"LZO", Packed}, ".br": {"Brotli", Packed}, ".snappy": {"Snappy", Packed}, ".deflate": {"deflate", Packed},
}

var bzip2Magic = regexp.MustCompile(`^BZh[1-9](1AY&SY|\x17rE8P)`)

// Compression returns "gzip", "zstd", "xz" or "bzip2" if a file's first ten bytes are that
// compressor's, and otherwise "".
func Compression(head []byte) string {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return "gzip"
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		return "zstd"
	case bytes.HasPrefix(head, []byte("\xfd7zXZ\x00")):
		return "xz"
	case bzip2Magic.Match(head):
		return "bzip2"
	}
	return ""
}
