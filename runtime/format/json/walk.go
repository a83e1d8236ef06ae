package json

// Walk visits the members of the JSON object in text, in order. A string's value is its content;
// any other's is its JSON.
func Walk(text string, visit func(key, value string, kind Kind)) error {
	var s scanner
	i := s.open(text)
	if i < 0 {
		return s.err
	}
	for i, first := i+1, true; ; first = false {
		next, closed := s.separator(i, '}', first)
		if closed || next < 0 {
			s.close(next)
			return s.err
		}
		key, start := s.key(next)
		if start < 0 {
			return s.err
		}
		var kind Kind
		i, kind = s.value(start, 1)
		if i < 0 {
			return s.err
		}
		value := text[start:i]
		key, err := s.unescape(key)
		if err == nil && (kind == String || kind == escaped) {
			kind = String
			value, err = s.unescape(value[1 : len(value)-1])
		}
		if err != nil {
			return err
		}
		visit(key, value, kind)
	}
}
