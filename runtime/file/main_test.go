package file

import (
	"flag"
	"testing"
)

// The tests mostly wait, so more of them run at once than there may be cores.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6") // the flag exists, and the command line still overrides it
	m.Run()
}
