// Package comment lays out the comments of generated code and of stubs.
package comment

import "strings"

// Bullet starts an item of a list.
const Bullet = "  - "

const width = 100

// Wrap turns each line of doc, a paragraph or an item of a list, into wrapped comment lines.
func Wrap(doc string) string {
	var lines []string
	for text := range strings.SplitSeq(doc, "\n") {
		line, indent := "//", "//"
		text, isItem := strings.CutPrefix(text, Bullet)
		if isItem {
			line = "//   -"
			indent = "//    "
		}
		for i, word := range strings.Fields(text) {
			if i > 0 && len(line)+1+len(word) > width {
				lines = append(lines, line)
				line = indent
			}
			line += " " + word
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
