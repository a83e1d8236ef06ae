package shop

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime"
)

var errHook = errors.New("no good")

// prepare moves to a folder with so many orders. Order i is on line i+2, and four users share each second.
func prepare(t *testing.T, orders int, more ...string) {
	t.Chdir(t.TempDir())
	text := []string{"id,user,at"}
	for i := range orders {
		text = append(text, fmt.Sprintf("%d,u%d,%d", i, i%13, i/4))
	}
	require.NoError(t, os.WriteFile("orders.csv", []byte(strings.Join(append(text, more...), "\n")+"\n"), 0o666))
	require.NoError(t, os.WriteFile("users.csv", []byte("user,limit\nu1,5\n"), 0o666))
}

func run(t *testing.T, opts ...runtime.Option) error { return NewPipeline().Run(t.Context(), opts...) }

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func lines(t *testing.T, path string) []string {
	return strings.FieldsFunc(read(t, path), func(r rune) bool { return r == '\n' })
}

func hooked(t *testing.T, hook Hook, opts ...runtime.Option) []runtime.Option {
	plain = hook
	t.Cleanup(func() { plain = nil })
	return append([]runtime.Option{
		WithRules(func() *Rules { return &Rules{All: []Rule{{User: "u1", Limit: 7}}} }),
		WithKeep(func() *Keep { return &Keep{hook} }),
		With_Price(func() *Price { return &Price{Hook: hook} }),
		WithSplit(func() *Split { return &Split{Hook: hook, Copies: 1} }),
		WithWatch(func() *Watch { return &Watch{Hook: hook} }),
		WithTotal(func() *Total { return &Total{hook} }),
	}, opts...)
}

func edited(edit func(*Line)) runtime.Option {
	return With_Price(func() *Price { return &Price{Edit: edit} })
}

func failing(call string, id int64, panics bool) Hook {
	return func(c string, i int64) error {
		switch {
		case c != call || i != id:
			return nil
		case panics:
			panic(errHook)
		}
		return errHook
	}
}

// eachSetting runs test at several parallelisms and block sizes.
func eachSetting(test func(settings ...runtime.Option)) {
	for parallelism, block := range map[int]int{1: 1 << 20, 2: 300, 7: 2000} {
		test(runtime.WithParallelism(parallelism), runtime.WithBlockSize(block))
	}
}
