package gen

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var returns = strings.NewReplacer("name: shop", "name: returns", "paid", "refunded").Replace(shop)

func generateFrom(name string) (*Result, error) { return Generate(name, Options{LeaveModule: true}) }

func writeMain(t *testing.T, directives string) {
	t.Helper()
	write(t, "main.go", "package main\n\n"+directives+"\n\nfunc main() {}\n")
}

func TestASecondSchemaChangesNothing(t *testing.T) {
	const sameName = shop + "  copy: {from: orders, path: copy.csv}\n"
	for name, c := range map[string]struct {
		first, second, text, directives, want string
	}{
		"beside the default":      {"pipeline.yaml", "second.yaml", returns, "kept", "package of pipeline.yaml, .* line at main.go:"},
		"the default comes later": {"my $job.yaml", "pipeline.yaml", returns, "kept", `package of my \$job.yaml,`},
		"a copy":                  {"job.yaml", "second.yaml", sameName, "kept", "package of job.yaml,"},
		"a line for each": {
			"job.yaml", "second.yaml", returns,
			"//go:generate go run example.com/streamgen@v1 generate job.yaml --check\r\n//go:generate streamgen generate second.yaml", "main.go:3$",
		},
		"no line":            {"job.yaml", "second.yaml", returns, "", "remove job.yaml or the generated files"},
		"a copy and no line": {"pipeline.yaml", "second.yaml", sameName, "", "package of pipeline.yaml,"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			write(t, c.first, shop)
			_, err := generateFrom(c.first)
			require.NoError(t, err)
			if c.directives != "kept" {
				writeMain(t, c.directives)
			}
			write(t, c.second, c.text)
			before := snapshot(t)

			_, err = generateFrom(c.second)
			require.Error(t, err)
			assert.Regexp(t, c.want, err.Error())
			result, err := generateFrom(c.first)
			require.NoError(t, err)
			assert.Empty(t, result.Warnings)
			assert.Equal(t, before, snapshot(t))
		})
	}
}

func TestASchemaMayBeRenamed(t *testing.T) {
	generated(t)
	require.NoError(t, os.Rename("pipeline.yaml", "job.yaml"))

	result, err := generateFrom("job.yaml")
	require.NoError(t, err)
	assert.Empty(t, result.Changes)
	require.Len(t, result.Warnings, 1)
	assert.Regexp(t, `^main.go:\d+: .*pipeline.yaml does not exist; name job.yaml in this line`, result.Warnings[0])
}

func TestTheGenerateLineChoosesTheSchema(t *testing.T) {
	generated(t)
	write(t, "second.yaml", returns)
	require.NoError(t, os.Mkdir("sub", 0o777))
	write(t, "sub/pipeline.yaml", shop)
	writeMain(t, "//go:generate go tool streamgen generate sub\n//go:generate go tool streamgen generate ./second.yaml")

	_, err := generateFrom("second.yaml")
	require.NoError(t, err)
	assert.FileExists(t, "refunded.go")
}
