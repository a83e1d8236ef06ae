package scaffold

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
	"golang.org/x/mod/sumdb/dirhash"
)

const (
	// copyDir is where a module keeps its copy of streamgen. The copy has a go.mod, so ./... leaves it out.
	copyDir = "third_party/streamgen"
	// stampFile holds a copy's version and checksum.
	stampFile = ".streamgen-copy"
)

// gitSettings get a copy through git whole and unchanged. A project may well ignore names such as
// output, state or *.txt, which streamgen has too.
var gitSettings = map[string][]byte{
	".gitignore":     []byte("!*\n"),
	".gitattributes": []byte("* -text linguist-vendored\n"),
}

// A snapshot is as much of a checkout as a build can need: no tests, examples or stray files.
type snapshot struct {
	version string
	files   map[string][]byte // by their paths, with slashes
}

func takeSnapshot(checkout string) (*snapshot, error) {
	names, err := sourceFiles(checkout)
	if err != nil {
		return nil, fmt.Errorf("cannot copy streamgen from %s: %w", checkout, err)
	}
	s := &snapshot{version: versionOf(checkout), files: map[string][]byte{}}
	for _, name := range names {
		if s.files[name], err = os.ReadFile(filepath.Join(checkout, name)); err != nil {
			return nil, fmt.Errorf("cannot copy streamgen: %w", err)
		}
	}
	return s, nil
}

// versionOf names the commit that a checkout is at, if that can be told.
func versionOf(checkout string) string {
	if version, _, ok := readStamp(checkout); ok {
		return version
	}
	git := func(args ...string) (string, error) {
		// With --git-dir, a folder that only lies in some other repository has no commit.
		cmd := exec.Command("git", append([]string{"--git-dir=.git", "--no-optional-locks"}, args...)...)
		cmd.Dir = checkout
		out, err := cmd.Output()
		return strings.TrimSpace(string(out)), err
	}
	head, headErr := git("log", "-1", "--no-show-signature", "--format=%ct %H")
	changes, statusErr := git("status", "--porcelain", "--untracked-files=no")
	when, commit, _ := strings.Cut(head, " ")
	seconds, err := strconv.ParseInt(when, 10, 64)
	if errors.Join(headErr, statusErr, err) != nil {
		return unversioned
	}
	version := module.PseudoVersion("v0", "", time.Unix(seconds, 0), fmt.Sprintf("%.12s", commit))
	if changes != "" {
		version += "-dirty" // go.mod does not take the go command's own +dirty
	}
	return version
}

func readStamp(dir string) (version, sum string, ok bool) {
	text, err := os.ReadFile(filepath.Join(dir, stampFile))
	version, sum, _ = strings.Cut(strings.TrimSpace(string(text)), " ")
	return version, sum, err == nil && semver.IsValid(version)
}

// checksum leaves out hidden files, such as the stamp and those of a file manager.
func checksum(dir string) (string, error) {
	names, err := dirhash.DirFiles(dir, "")
	if err != nil {
		return "", err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(path.Base(name), ".") })
	return dirhash.Hash1(names, func(name string) (io.ReadCloser, error) { return os.Open(filepath.Join(dir, name)) })
}

// checkReplaceable refuses a folder that holds anything but a copy as init left it.
func checkReplaceable(dir string) error {
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	_, want, ok := readStamp(dir)
	if !ok {
		return fmt.Errorf("%s is in the way of the copy of streamgen; move it or, if it is a checkout to build against, pass: --replace %[1]s", dir)
	}
	sum, err := checksum(dir)
	if err == nil && sum != want {
		return fmt.Errorf("%s has been edited, and a new copy would undo that; to go on, delete the folder", dir)
	}
	return err
}

// write puts s in the place of dir. It is written beside that first, so a full disk leaves the old copy.
func (s *snapshot) write(dir string) error {
	staged := filepath.Join(filepath.Dir(dir), ".streamgen-"+rand.Text())
	defer os.RemoveAll(staged)
	files := maps.Clone(s.files)
	maps.Copy(files, gitSettings)
	for name, content := range files {
		file := filepath.Join(staged, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, content, 0o666)); err != nil {
			return err
		}
	}
	sum, err := checksum(staged)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(staged, stampFile), fmt.Appendln(nil, s.version, sum), 0o666); err != nil {
		return err
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(staged, dir)
}
