package disk

import (
	"io/fs"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALockHasOneHolderAndLeavesNoFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "lock")
	for range 2 {
		held, err := OS.Lock(name)
		require.NoError(t, err)
		_, err = OS.Lock(name)
		require.ErrorIs(t, err, ErrLocked)
		require.NoError(t, held.Close())
		assert.NoFileExists(t, name)
	}
}

func TestAFolderThatCannotBeSyncedIsNoError(t *testing.T) {
	require.NoError(t, unlessUnsupported(&fs.PathError{Op: "sync", Err: syscall.EINVAL}))
	require.ErrorIs(t, unlessUnsupported(&fs.PathError{Op: "sync", Err: syscall.EIO}), syscall.EIO)
}
