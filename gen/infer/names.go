package infer

import (
	"cmp"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/streamgen-dev/streamgen/runtime/format/csv"
	"github.com/streamgen-dev/streamgen/schema"
)

// longestName is in characters, and keeps a name within the schema's limit in any script.
const longestName = 28

var (
	lowerThenUpper  = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})`)
	acronymThenWord = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	symbols         = strings.NewReplacer("%", " pct ", "#", " num ", "'", "")
)

// snakeCase turns any text into lower-case words joined by underscores.
func snakeCase(text string) string {
	text = symbols.Replace(norm.NFKC.String(text))
	text = acronymThenWord.ReplaceAllString(lowerThenUpper.ReplaceAllString(text, "$1 $2"), "$1 $2")
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words, "_")
}

// identifier makes text a name that has an exported Go form, by putting prefix before it if need be.
func identifier(text, prefix string) string {
	name := snakeCase(text)
	if runes := []rune(name); len(name) > 4*longestName {
		name = strings.TrimRight(string(runes[:longestName]), "_")
	}
	if name != "" && !token.IsExported(schema.GoName(name)) {
		name = prefix + "_" + name
	}
	return name
}

// uniqueFieldName names the column at index, and adds that name to taken.
func uniqueFieldName(header string, index int, taken map[string]bool) string {
	base := cmp.Or(identifier(header, "col"), "col_"+strconv.Itoa(index+1))
	name := base
	for n := 2; taken[csv.ColumnKey(name)]; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	taken[csv.ColumnKey(name)] = true
	return name
}

var (
	extensions = regexp.MustCompile(`(?i)(\.[^.]*)?\.(gz|zst)$|\.[^.]*$`)
	partName   = regexp.MustCompile(`^part([-_.]|$)`)
)

// stemOf returns what the names of the files have in common or, failing that, the name of their folder.
func stemOf(paths []string) string {
	common := paths[0]
	for _, path := range paths {
		for !strings.HasPrefix(path, common) {
			common = common[:len(common)-1]
		}
	}
	if _, err := os.Lstat(common); err != nil && strings.ContainsAny(common, "*?[") {
		common = common[:strings.IndexAny(common, "*?[")]
	}
	folder, stem := filepath.Split(common)
	if stem = extensions.ReplaceAllString(stem, ""); common != paths[0] {
		stem = strings.TrimRight(stem, "0123456789-_. ")
	}
	if stem == "" || partName.MatchString(stem) {
		return filepath.Base(folder)
	}
	return stem
}

// namesOf returns "orders" and "Order" for data/orders.csv.gz, orders-*.csv or orders/part-*.
func namesOf(paths []string) (source, record string) {
	source = identifier(stemOf(paths), "data")
	if source == "" {
		return "rows", "Row"
	}
	return source, schema.GoName(singular(source))
}

// irregular has the plurals that data often has, and that the rules of singular would get wrong.
var irregular = map[string]string{
	"children": "child", "people": "person", "indices": "index", "vertices": "vertex", "criteria": "criterion", "analyses": "analysis",
	"statuses": "status", "aliases": "alias", "buses": "bus", "bonuses": "bonus", "caches": "cache", "skus": "sku", "menus": "menu",
	"cpus": "cpu", "gpus": "gpu", "uris": "uri", "apis": "api", "movies": "movie", "cookies": "cookie", "calories": "calorie",
	"series": "series", "species": "species", "news": "news", "alias": "alias",
}

// singular returns a name in snake case with its last word in the singular.
func singular(name string) string {
	word := name[strings.LastIndexByte(name, '_')+1:]
	switch ends := func(suffix string) bool { return strings.HasSuffix(word, suffix) && len(word) > len(suffix)+1 }; {
	case irregular[word] != "":
		return strings.TrimSuffix(name, word) + irregular[word]
	case strings.HasSuffix(word, "ss"), strings.HasSuffix(word, "us"), strings.HasSuffix(word, "is"):
	case ends("ies"):
		return strings.TrimSuffix(name, "ies") + "y"
	case ends("sses"), ends("xes"), ends("ches"), ends("shes"):
		return strings.TrimSuffix(name, "es")
	case ends("s"):
		return strings.TrimSuffix(name, "s")
	}
	return name
}
