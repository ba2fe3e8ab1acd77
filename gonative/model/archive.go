package model

import (
	"archive/zip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"

	"lemango/internal/document"
)

// The members of the zip are this one, and "arrays/N.TYPE" for each entry of the table of arrays.
const objectMember = "object.json"

// Arrays are written and read as they lie in memory.
func checkByteOrder() error {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return errors.New("saved files are little-endian, and this machine is not")
	}
	return nil
}

func writeMembers(ctx context.Context, archive *zip.Writer, text []byte, arrays []document.Array) error {
	write := func(name string, content []byte) error {
		size := uint64(len(content))
		const firstOfJanuary1980 = 1<<5 | 1 // so that equal objects give equal files
		header := &zip.FileHeader{Name: name, CRC32: crc32.ChecksumIEEE(content), CompressedSize64: size, UncompressedSize64: size}
		header.ModifiedDate = firstOfJanuary1980 //nolint:staticcheck // CreateRaw ignores Modified
		member, err := archive.CreateRaw(header)
		if err == nil {
			_, err = member.Write(content)
		}
		return errors.Join(err, ctx.Err())
	}
	err := errors.Join(checkByteOrder(), write(objectMember, text))
	for i := 0; i < len(arrays) && err == nil; i++ {
		err = write(fmt.Sprintf("arrays/%d.%s", i, arrays[i].Type), arrays[i].Bytes)
	}
	return err
}

// readMembers returns the content of each member, aligned for any type. Together they are no larger than the file.
func readMembers(ctx context.Context, content io.ReaderAt, size int64) (map[string][]byte, error) {
	archive, err := zip.NewReader(content, size)
	if err != nil {
		return nil, err
	}
	members, left := map[string][]byte{}, uint64(size)
	for _, member := range archive.File {
		if _, twice := members[member.Name]; twice || member.Method != zip.Store || member.UncompressedSize64 > left {
			return nil, fmt.Errorf("the member %.60q is compressed, repeated or larger than the file", member.Name)
		}
		left -= member.UncompressedSize64
		members[member.Name] = document.NewArray("", int(member.UncompressedSize64)).Bytes
		reader, err := member.OpenRaw() // the seal has checked the bytes
		if err == nil {
			_, err = io.ReadFull(reader, members[member.Name])
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	return members, checkByteOrder()
}

func unpackFormat2(members map[string][]byte) ([]byte, []document.Array, error) {
	arrays := make([]document.Array, max(0, len(members)-1))
	for name, content := range members {
		if name == objectMember {
			continue
		}
		number, kind, _ := strings.Cut(strings.TrimPrefix(name, "arrays/"), ".")
		i, _ := strconv.Atoi(number)
		if name != fmt.Sprintf("arrays/%d.%s", i, kind) || i < 0 || i >= len(arrays) || arrays[i].Type != "" {
			return nil, nil, fmt.Errorf("the member %.60q is none of the %d arrays", name, len(arrays))
		}
		arrays[i] = document.Array{Type: kind, Bytes: content}
	}
	return members[objectMember], arrays, nil
}

func checkArray(array document.Array) error {
	if size := document.ElementSize(array.Type); size == 0 || len(array.Bytes)%size != 0 {
		return fmt.Errorf("%d bytes are no array of %.20q", len(array.Bytes), array.Type)
	}
	if array.Type == "bool" && slices.ContainsFunc(array.Bytes, func(b byte) bool { return b > 1 }) {
		return errors.New("an array of booleans holds more than 0 and 1")
	}
	return nil
}
