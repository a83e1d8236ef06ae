package cell

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A numeral is a number with its spelling taken off.
type numeral struct {
	sign            string // "-" or empty
	whole, fraction string // digits
	exponent        int
}

// numeral reads a number in any spelling. integer says that a reading with a fraction does not count.
func (x Syntax) numeral(s string, integer bool) (numeral, error) {
	if len(s) > longestValue {
		return numeral{}, errSyntax
	}
	sign, body := cutSignAndCurrency(plain(s))
	if amount, ok := strings.CutSuffix(body, "%"); ok && amount != "" && isDigit(amount[0]) {
		return numeral{}, ambiguity("is a percentage, which may stand for that number or a hundredth of it; read it as a string")
	}
	if strings.HasSuffix(body, ".-") || strings.HasSuffix(body, ",-") {
		return numeral{}, ambiguity("has two readings, a whole amount as on a price tag and a negative number; read it as a string")
	}
	exponent, scientific := 0, false
	if i := strings.IndexAny(body, "eE"); i >= 0 {
		e, err := strconv.ParseInt(body[i+1:], 10, 24)
		if err != nil {
			return numeral{}, errSyntax
		}
		body = body[:i]
		exponent = int(e)
		scientific = true
	}
	point, pointOK := splitAtMark(body, '.', !scientific)
	comma, commaOK := splitAtMark(body, ',', !scientific)

	n := point
	switch {
	case !pointOK && !commaOK:
		return numeral{}, errSyntax
	case x.DecimalMark == '.' && !pointOK, x.DecimalMark == ',' && !commaOK:
		return numeral{}, fmt.Errorf(`decimal_mark is "%c"`, x.DecimalMark)
	case x.DecimalMark == ',', !pointOK:
		n = comma
	case x.DecimalMark == 0 && commaOK && point != comma:
		var err error
		if n, err = x.choose(point, comma, integer); err != nil {
			return numeral{}, err
		}
	}
	n.sign, n.exponent = sign, exponent
	return n, nil
}

// choose settles between the readings of 1.234 or 1,234 with a decimal point and a decimal comma.
func (x Syntax) choose(point, comma numeral, integer bool) (numeral, error) {
	fractional, grouped := point, comma
	if point.fraction == "" {
		fractional, grouped = comma, point
	}
	switch {
	case fractional == point && x.Delimiter != ';':
		// 1.000 in a column of integers is too likely to mean a thousand.
		if !integer || fractional.fraction != "000" {
			return point, nil
		}
	case integer && (fractional.fraction != "000" || x.Delimiter == ',' || x.Delimiter == 0):
		return grouped, nil
	}
	return numeral{}, ambiguity(fmt.Sprintf(`has two readings, %s and %s.%s; set decimal_mark to "." or ","`,
		grouped.whole, fractional.whole, fractional.fraction))
}

// cutSignAndCurrency takes off at most one sign (before, after, or as accountants' brackets) and one
// currency symbol. What is left over makes the body invalid.
func cutSignAndCurrency(s string) (sign, body string) {
	signed, priced := false, false
	for len(s) > 1 {
		first, firstSize := utf8.DecodeRuneInString(s)
		last, lastSize := utf8.DecodeLastRuneInString(s)
		switch {
		case !signed && first == '(' && last == ')':
			s = s[1 : len(s)-1]
			sign = "-"
			signed = true
		case !signed && first == '+':
			s = s[1:]
			signed = true
		case !signed && first == '-':
			s = s[1:]
			sign = "-"
			signed = true
		case !signed && last == '-' && !strings.ContainsAny(s[len(s)-2:], ".,"):
			s = s[:len(s)-1]
			sign = "-"
			signed = true
		case !priced && isCurrency(first):
			s = s[firstSize:]
			priced = true
		case !priced && isCurrency(last):
			s = s[:len(s)-lastSize]
			priced = true
		default:
			return sign, s
		}
		s = strings.TrimSpace(s)
	}
	return sign, s
}

// isCurrency leaves out cents, which change the amount.
func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) && r != '¢' && r != '￠' }

// splitAtMark reads s with the given decimal mark.
func splitAtMark(s string, mark byte, mayGroup bool) (n numeral, ok bool) {
	whole, fraction, _ := strings.Cut(s, string(rune(mark)))
	if _, rest := cutDigits(fraction); rest != "" || whole+fraction == "" {
		return numeral{}, false
	}
	first, rest := cutDigits(whole)
	if rest == "" {
		return numeral{whole: whole, fraction: fraction}, true
	}
	separator := rest[:1]
	if !mayGroup || !strings.ContainsAny(separator, ".,' ") || first == "" || first[0] == '0' {
		return numeral{}, false
	}
	// 1,234,567, or 12,34,567 as in India.
	if !groupedBy(3, first, rest) && (separator != "," || !groupedBy(2, first, rest)) {
		return numeral{}, false
	}
	return numeral{whole: strings.ReplaceAll(whole, separator, ""), fraction: fraction}, true
}

// groupedBy reports whether rest is groups of size digits, then one of three, each after the same separator.
func groupedBy(size int, first, rest string) bool {
	for separator := rest[0]; len(first) <= size && rest[0] == separator; {
		var group string
		group, rest = cutDigits(rest[1:])
		if rest == "" {
			return len(group) == 3
		}
		if len(group) != size {
			break
		}
	}
	return false
}
