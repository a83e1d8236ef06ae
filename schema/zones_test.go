package schema

import (
	"archive/zip"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Package time/tzdata is made from this archive. A newer Go may have more names, which -update adds.
func TestEveryZoneIsInTheEmbeddedData(t *testing.T) {
	archive, err := zip.OpenReader(filepath.Join(build.Default.GOROOT, "lib", "time", "zoneinfo.zip"))
	require.NoError(t, err)
	defer archive.Close()
	var embedded []string
	for _, f := range archive.File {
		embedded = append(embedded, f.Name)
	}
	slices.Sort(embedded)
	if *update {
		require.NoError(t, os.WriteFile("zones.txt", []byte(strings.Join(embedded, "\n")+"\n"), 0o644))
	}
	assert.Subset(t, embedded, zoneNames)
}

func TestGuessZone(t *testing.T) {
	for name, want := range map[string]string{
		"posix/Europe/Berlin": "Europe/Berlin", "right/UTC": "UTC", "/usr/share/zoneinfo/Asia/Tokyo": "Asia/Tokyo",
		"europe/berlin": "Europe/Berlin", "New York": "America/New_York", "Europe/Berlim": "Europe/Berlin", "utc": "UTC",
		"Local": "", "localtime": "", "posixrules": "", "GMT+1": "", "CEST": "", "+01:00": "",
	} {
		assert.NotContains(t, zoneNames, name)
		assert.Equal(t, want, new(parser).guessZone(name), name)
	}
}
