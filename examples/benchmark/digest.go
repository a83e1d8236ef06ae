package main

import (
	"bufio"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"os"
)

var seed = maphash.MakeSeed()

// A digest stands for CSV output of any size. No workload has a line break in a cell.
type digest struct {
	header   string
	rows     int
	set      uint64 // depends on the rows' bytes
	sequence uint64 // depends on their order too
}

func digestOf(paths []string) (digest, error) {
	var d digest
	for _, path := range paths {
		if err := d.add(path); err != nil {
			return d, fmt.Errorf("%s: %w", path, err)
		}
	}
	return d, nil
}

// add takes a file, or the folder of parts that a cluster has written in its place.
func (d *digest) add(path string) error {
	names := matches(path, "part-*")
	if len(names) == 0 {
		names = []string{path}
	}
	var parts []io.Reader
	for _, name := range names {
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		parts = append(parts, f)
	}
	return d.read(bufio.NewReaderSize(io.MultiReader(parts...), 1<<16))
}

func (d *digest) read(r *bufio.Reader) (err error) {
	if d.header, err = r.ReadString('\n'); err != nil {
		return err
	}
	for {
		row, err := r.ReadSlice('\n')
		if errors.Is(err, io.EOF) && len(row) == 0 {
			return nil
		} else if err != nil {
			return err
		}
		hash := maphash.Bytes(seed, row)
		d.rows++
		d.set += hash
		d.sequence = maphash.Comparable(seed, d.sequence^hash)
	}
}

func (d digest) check(want digest, unordered bool) error {
	switch {
	case d.header != want.header:
		return fmt.Errorf("the header %q, not %q", d.header, want.header)
	case d.rows != want.rows:
		return fmt.Errorf("%d rows, not %d", d.rows, want.rows)
	case d.set != want.set:
		return errors.New("rows that differ")
	case d.sequence != want.sequence && !unordered:
		return errors.New("rows in another order")
	}
	return nil
}
