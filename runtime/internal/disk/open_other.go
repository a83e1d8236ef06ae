//go:build !windows

package disk

import "os"

var openShared = os.OpenFile
