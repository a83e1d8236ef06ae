package scaffold

import (
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/module"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
)

func TestOrigin(t *testing.T) {
	checkout, err := filepath.Abs(filepath.Join("..", ".."))
	require.NoError(t, err)
	local := origin{version: unversioned, checkout: checkout}
	for name, c := range map[string]struct {
		main debug.Module
		want origin
	}{
		"fetched":              {debug.Module{Version: "v1.2.3", Sum: "h1:x"}, origin{version: "v1.2.3"}},
		"clone":                {debug.Module{Version: "(devel)"}, local},
		"clone with a version": {debug.Module{Version: "v0.0.0-20260101000000-0123456789ab"}, local},
		"replaced by a folder": {debug.Module{Version: "v0.0.0", Replace: &debug.Module{Path: "../streamgen", Version: "(devel)"}}, local},
		"replaced by a fork": {
			debug.Module{Version: "v0.0.0", Replace: &debug.Module{Path: "example.com/fork", Version: "v1.0.0", Sum: "h1:x"}},
			origin{version: "v0.0.0", fork: module.Version{Path: "example.com/fork", Version: "v1.0.0"}},
		},
	} {
		c.main.Path = gotype.Module
		got, err := originOf(&debug.BuildInfo{Main: c.main}, checkout)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, got, name)
	}
}

func TestACloneThatCannotBeFound(t *testing.T) {
	for _, dir := range []string{gotype.Module, t.TempDir()} {
		_, err := originOf(nil, dir)
		assert.ErrorContains(t, err, "--copy CHECKOUT")
	}
}

func TestNames(t *testing.T) {
	for folder, want := range map[string]string{
		"shop": "shop", "My Shop-2": "my_shop_2", "2026 sales": "sales", "订单": "pipeline",
		"log": "example.com/log-pipeline", "tool": "example.com/tool-pipeline", "aux": "example.com/aux-pipeline",
	} {
		assert.Equal(t, want, modulePath(projectName(folder)))
	}
}
