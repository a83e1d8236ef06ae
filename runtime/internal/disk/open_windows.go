package disk

import (
	"io/fs"
	"os"
	"path/filepath"
)

// openShared opens through a Root, which unlike os.OpenFile asks for FILE_SHARE_DELETE.
func openShared(name string, flag int, perm fs.FileMode) (*os.File, error) {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target // a Root follows no link that leaves it
	}
	root, err := os.OpenRoot(filepath.Dir(name))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenFile(filepath.Base(name), flag, perm)
}
