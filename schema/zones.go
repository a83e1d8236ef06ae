package schema

import (
	_ "embed"
	"slices"
	"strings"
)

// zoneList has the names in time/tzdata, which is all that a program can count on. time.LoadLocation
// would also take whatever this machine has, such as posix/Europe/Berlin.
//
//go:embed zones.txt
var zoneList string

var zoneNames = strings.Fields(zoneList)

// timezone returns an IANA name, or "" for UTC.
func (o *object) timezone() string {
	name := o.text("timezone")
	if name == "" || name == "UTC" {
		return ""
	}
	if !slices.Contains(zoneNames, name) {
		o.errorf("timezone", "timezone must be an IANA name such as Europe/Berlin, not %q%s", name, didYouMean(o.p.guessZone(name)))
		return ""
	}
	return name
}

// guessZone knows a zone's name inside a path, a city without its area, and slips.
func (p *parser) guessZone(name string) string {
	if len(name) > maxNameLength {
		return ""
	}
	name = strings.ReplaceAll(name, " ", "_")
	for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
		for _, zone := range zoneNames {
			if strings.EqualFold(zone, rest) || strings.EqualFold(zone[strings.LastIndexByte(zone, '/')+1:], rest) && !strings.HasPrefix(zone, "Etc/") {
				return zone
			}
		}
	}
	// Short names are all near each other, and Etc/GMT+1 is west of Greenwich, which few mean.
	if !strings.Contains(name, "/") {
		return ""
	}
	return p.closest(name, zoneNames)
}
