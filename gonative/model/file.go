package model

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"

	"lemango/gonative/run"
	"lemango/internal/document"
)

// Format is the version of the files that [Object.Save] writes. [Load] also reads all earlier ones.
const Format = 2

// A file ends in its seal: the zip's comment, with the format and the SHA-256 of all that precedes the digest.
const (
	digestBytes = 2 * sha256.Size
	sealBytes   = int64(len("lemango 0000 ") + digestBytes)
)

var seal = regexp.MustCompile(`^lemango (\d{4}) ([0-9a-f]{64})$`)

// Load reads a file that Python, Go or C saved, and checks all of it. It runs no code from the file.
func Load(ctx context.Context, path string) (*Object, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return Read(ctx, file, info.Size(), path)
}

// Read is [Load] for a file's content, such as an embedded one. Errors call it by its name.
func Read(ctx context.Context, content io.ReaderAt, size int64, name string) (*Object, error) {
	format, err := checkSeal(ctx, content, size, name)
	if err != nil {
		return nil, err
	}
	o, err := readObject(ctx, content, size, format)
	if err != nil && run.StatusOf(err) == run.BadInput { // the seal is right, so another program wrote the content
		return nil, fmt.Errorf("%s does not hold what lemango saves: %w", name, err)
	}
	return o, err
}

func checkSeal(ctx context.Context, content io.ReaderAt, size int64, name string) (format int, err error) {
	tail, err := io.ReadAll(io.NewSectionReader(content, max(0, size-sealBytes), min(size, sealBytes)))
	if err != nil {
		return 0, err
	}
	parts := seal.FindStringSubmatch(string(tail))
	if parts == nil {
		return 0, fmt.Errorf("%s is truncated or altered, or was not saved by lemango", name)
	}
	format, _ = strconv.Atoi(parts[1])
	if format > Format {
		return 0, fmt.Errorf("%s has format version %d, which is newer than %d; upgrade lemango", name, format, Format)
	}
	if err := run.Reserve(ctx, 2*float64(size), "loading "+name, "use a machine with more"); err != nil {
		return 0, err
	}
	digest, err := digestOf(ctx, content, size)
	if err == nil && (digest != parts[2] || format == 0) {
		err = fmt.Errorf("%s was altered or damaged after it was saved", name)
	}
	return format, err
}

func digestOf(ctx context.Context, content io.ReaderAt, size int64) (string, error) {
	const step = 64 << 20 // between looks at ctx
	hash := sha256.New()
	for first := int64(0); first < size-digestBytes && ctx.Err() == nil; first += step {
		if _, err := io.Copy(hash, io.NewSectionReader(content, first, min(step, size-digestBytes-first))); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), ctx.Err()
}

func readObject(ctx context.Context, content io.ReaderAt, size int64, format int) (*Object, error) {
	members, err := readMembers(ctx, content, size)
	if err != nil {
		return nil, err
	}
	// A short number in JSON becomes a Go value of some tens of bytes.
	if err := run.Reserve(ctx, 64*float64(len(members[objectMember])), "reading the file's JSON", "use a machine with more"); err != nil {
		return nil, err
	}
	unpack := unpackFormat2
	if format == 1 {
		unpack = migrateFormat1
	}
	text, arrays, err := unpack(members)
	if err != nil {
		return nil, err
	}
	for _, array := range arrays {
		if err := checkArray(array); err != nil {
			return nil, err
		}
	}
	o := &Object{}
	if err := document.Unmarshal(text, arrays, o); err != nil {
		return nil, err
	}
	if o.Kind == "" {
		return nil, fmt.Errorf("%s is missing or empty", objectMember)
	}
	return o, nil
}

// Save writes the object to a file, which appears complete or not at all.
func (o *Object) Save(ctx context.Context, path string) error {
	text, arrays, err := document.Marshal(o)
	if err != nil {
		return err
	}
	if bytes.Contains(text, []byte(`"name":"CustomKernel"`)) {
		return errors.New("a custom kernel cannot be saved, as a file holds no code")
	}
	if err := document.Unmarshal(text, arrays, &Object{}); err != nil {
		return fmt.Errorf("the file would not load again: %w", err)
	}
	return replace(path, func(file *os.File) error {
		archive := zip.NewWriter(file)
		if err := writeMembers(ctx, archive, text, arrays); err != nil {
			return err
		}
		if err := archive.SetComment(fmt.Sprintf("lemango %04d %0*d", Format, digestBytes, 0)); err != nil {
			return err
		}
		if err := archive.Close(); err != nil {
			return err
		}
		size, err := file.Seek(0, io.SeekCurrent)
		if err != nil {
			return err
		}
		digest, err := digestOf(ctx, file, size)
		if err == nil {
			_, err = file.WriteAt([]byte(digest), size-digestBytes)
		}
		return err
	})
}
