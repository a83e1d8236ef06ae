package schema

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

func (p *parser) readEnums(top *object) {
	declared, ok := p.entries("enums", top.get("enums"))
	p.recordsHidden = p.recordsHidden || !ok && top.has("enums")
	for _, e := range declared {
		enum := &Enum{Decl: p.declare("enum", e.key)}
		p.readWords(enum, e)
		p.addType("enum", enum.Decl, Type{Enum: enum})
		p.pipeline.Enums = append(p.pipeline.Enums, enum)
	}
}

// readWords reads a list of words, or a mapping that gives each a name of its own.
func (p *parser) readWords(enum *Enum, e entry) {
	o := &object{p: p, what: label("enum", enum.Name), at: e.key}
	var words []entry
	switch e.value.Kind {
	case yaml.MappingNode:
		words, _ = p.entries(o.what, e.value)
	case yaml.SequenceNode:
		for _, word := range items(e.value) {
			words = append(words, entry{word, word})
		}
	}
	if len(words) == 0 {
		o.errorAt(e.key, "it needs a list of words, such as [new, paid]")
	}
	const naming = "name the words, as in {plus: \"+\", minus: \"-\"}"
	byName, seen := map[string]string{}, map[string]bool{}
	for _, w := range words {
		word, name := w.value.Value, wordName(w.key.Value)
		switch other, taken := byName[name]; {
		case w.value.Kind != yaml.ScalarNode || word == "" || word != strings.TrimSpace(word):
			o.errorAt(w.value, "a word is text with no space around it, and this is %s; a field that may have none is nullable", describe(w.value))
		case seen[word]:
			o.errorAt(w.value, "it has %q twice", word)
		case name == "" || len(name) > maxNameLength:
			o.errorAt(w.key, "%q gives no Go name of up to %d bytes; %s", w.key.Value, maxNameLength, naming)
		case taken:
			o.errorAt(w.key, "%q and %q would both be %s in Go; %s", other, word, enum.GoName+name, naming)
		default:
			byName[name], seen[word] = word, true
			enum.Words = append(enum.Words, Decl{Name: word, GoName: enum.GoName + name, Pos: p.pos(w.value)})
		}
	}
}

var notInNames = regexp.MustCompile(`[^\pL\p{Nd}]+`)

// wordName returns what follows the enum's name in that of a constant: in-progress and IN_PROGRESS are both InProgress.
func wordName(word string) string {
	if word == strings.ToUpper(word) {
		word = strings.ToLower(word)
	}
	return GoName(notInNames.ReplaceAllString(word, "_"))
}
