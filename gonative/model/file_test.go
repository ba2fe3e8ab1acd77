package model

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"lemango/gonative/graph"
	"lemango/gonative/internal/graphtest"
	"lemango/gonative/kernel"
	"lemango/gonative/run"
	"lemango/internal/document"
)

const fixtures = "../../python/tests/saved"

func savedFiles(t testing.TB) (paths []string) {
	graphtest.Check(t, filepath.WalkDir(fixtures, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".lemango") {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// resaved returns the file that loading and saving another gives.
func resaved(t testing.TB, path string) []byte {
	o, err := Load(t.Context(), path)
	graphtest.Check(t, err)
	again := filepath.Join(t.TempDir(), "again")
	graphtest.Check(t, o.Save(t.Context(), again))
	content, err := os.ReadFile(again)
	graphtest.Check(t, err)
	return content
}

// edited returns a file with its members changed, and a correct seal.
func edited(file []byte, edit func(members map[string][]byte)) []byte {
	if len(file) < int(sealBytes) {
		return file
	}
	body := slices.Clone(file[:len(file)-digestBytes])
	if members, err := readMembers(context.Background(), bytes.NewReader(file), int64(len(file))); err == nil && edit != nil {
		edit(members)
		var rebuilt bytes.Buffer
		archive := zip.NewWriter(&rebuilt)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if member, err := archive.CreateHeader(&zip.FileHeader{Name: name}); err == nil {
				_, _ = member.Write(members[name])
			}
		}
		_ = errors.Join(archive.SetComment(string(file[len(file)-int(sealBytes):])), archive.Close())
		body = rebuilt.Bytes()[:max(0, rebuilt.Len()-digestBytes)]
	}
	digest := sha256.Sum256(body)
	return hex.AppendEncode(body, digest[:])
}

func read(ctx context.Context, file []byte) (*Object, error) {
	return Read(ctx, bytes.NewReader(file), int64(len(file)), "the file")
}

func TestSavingAgainChangesNothing(t *testing.T) {
	for _, path := range savedFiles(t) {
		first, copied := resaved(t, path), filepath.Join(t.TempDir(), "first")
		graphtest.Check(t, os.WriteFile(copied, first, 0o600))
		if !bytes.Equal(resaved(t, copied), first) {
			t.Errorf("%s changes with every save", path)
		}
	}
}

func TestWrongContentIsNamed(t *testing.T) {
	for _, c := range []struct{ file, old, new, want string }{
		{"KernelSVC", `"names":["a","b"]`, `"names":["a","a"]`, "name of its own"},
		{"KernelSVC", `"names":["a","b"]`, `"names":["a","b","c"]`, "pair of classes"},
		{"KernelSVC", `"names":["a","b"]`, `"names":["a",1]`, "not of the type"},
		{"KernelSVC", `"kind":"KernelSVC"`, `"kind":"KernelRidge"`, `no parameter "classes"`},
		{"KernelSVC", `"kind":"Graphs"`, `"kind":"KDisc"`, "needs a fitted description and its Graphs"},
		{"KernelRidge", `"target_shape":[]`, `"target_shape":[2]`, "target_shape"},
		{"KernelRidge", `"dual_coef":{"width":1`, `"dual_coef":{"width":5`, "dual_coef"},
		{"KernelRidge", `{"tuple":`, `{"eval":`, "no value of a parameter"},
		{"KGNNClassifier", `"outputs":2`, `"outputs":3`, "output for each class"},
		{"KGNNRegressor", `"n_layers":3,"n_set`, `"n_layers":2,"n_set`, "weights do not match"},
		{"WeisfeilerLeman", `"kind":"WeisfeilerLeman"`, `"kind":"ShortestPath"`, "described as a WeisfeilerLeman"},
		{"Graphs", `"n_coordinates":0`, `"n_coordinates":9`, "n_coordinates"},
		{"Graphs", `"start":{"$array":0}`, `"start":{"$array":99}`, "names no array"},
		{"Graphs", `"start":{"$array":0}`, `"start":[0,-1]`, "offsets"},
	} {
		file := edited(resaved(t, fixtures+"/version-1/"+c.file+".lemango"), func(members map[string][]byte) {
			members[objectMember] = bytes.ReplaceAll(members[objectMember], []byte(c.old), []byte(c.new))
		})
		if _, err := read(t.Context(), file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %s gave %v, not %q", c.file, c.new, err, c.want)
		}
	}
}

func TestACancelledSaveLeavesTheOldFile(t *testing.T) {
	o, err := Load(t.Context(), fixtures+"/version-1/KernelSVC.lemango")
	graphtest.Check(t, err)
	folder := t.TempDir()
	graphtest.Check(t, os.WriteFile(filepath.Join(folder, "m"), []byte("old"), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err = o.Save(ctx, filepath.Join(folder, "m"))
	entries, _ := os.ReadDir(folder)
	if content, _ := os.ReadFile(filepath.Join(folder, "m")); !errors.Is(err, context.Canceled) || string(content) != "old" || len(entries) != 1 {
		t.Errorf("got %v, and %d files, of which one holds %.20q", err, len(entries), content)
	}
}

// use does with an object all that Python or Go would.
func use(ctx context.Context, o *Object, graphs *graph.Collection) error {
	defer o.Close()
	_, _, err := document.Marshal(o)
	o.Reading = nil // so that no graphs are turned away unseen
	switch state := o.Fitted.(type) {
	case *Kernel:
		return errors.Join(err, state.Rows(ctx, graphs, func(int, []float64) error { return nil }))
	case *FeatureMap:
		_, counting := state.Kernel.Fitted.Description.Features(ctx, graphs, kernel.Columns{Vocabulary: state.Vocabulary, Hashed: state.Hashed})
		return errors.Join(err, counting)
	case *NearestGraphs:
		_, searching := o.Search(ctx, graphs, kernel.Wanted{Nearest: 1})
		return errors.Join(err, searching)
	}
	_, computing := o.Compute(ctx, graphs, o.Outputs()...)
	_, predicting := o.Predict(ctx, graphs)
	return errors.Join(err, computing, predicting)
}

var (
	leaves       = regexp.MustCompile(`\{"\$array":\d+\}|\[[^\[\]{}]*\]|-?\d[\d.e+-]*|true|false|null`)
	replacements = []string{"null", "-1", "0", "1", "3", "70000", "1099511627776", "1e308", "true", "[]", "[0]", "[2,1]", `{"$array":0}`}
)

// withLeaf replaces a number, a flag, a flat list or an array. Such changes keep JSON valid, as few random bytes do.
func withLeaf(text []byte, leaf, replacement int) []byte {
	places := leaves.FindAllIndex(text, -1)
	if len(places) == 0 || replacement == 0 {
		return text
	}
	place := places[leaf%len(places)]
	return slices.Concat(text[:place[0]], []byte(replacements[replacement%len(replacements)]), text[place[1]:])
}

// FuzzRead seals each mutated file correctly, so that the parser is reached. Unless text
// is empty it becomes the file's JSON, whose length can so change without breaking the zip.
func FuzzRead(f *testing.F) {
	var samples []*graph.Collection
	for _, path := range savedFiles(f) {
		if graphs, err := LoadGraphs(f.Context(), path); err == nil {
			samples = append(samples, graphs.Slice(0, 2))
		}
		original, err := os.ReadFile(path)
		graphtest.Check(f, err)
		for _, file := range [][]byte{original, resaved(f, path)} {
			edited(file, func(members map[string][]byte) { f.Add(file, members[objectMember], uint16(0), uint8(0)) })
			f.Add(file, []byte{}, uint16(0), uint8(0))
		}
	}
	f.Fuzz(func(t *testing.T, file, text []byte, leaf uint16, replacement uint8) {
		var edit func(map[string][]byte)
		if len(text) > 0 {
			edit = func(members map[string][]byte) { members[objectMember] = withLeaf(text, int(leaf), int(replacement)) }
		}
		ctx, cancel := context.WithTimeout(run.WithWorkers(run.WithMemory(t.Context(), 1e8), 1), time.Second)
		defer cancel()
		o, err := read(ctx, edited(file, edit))
		for i := 0; o != nil && i < len(samples); i++ {
			err = errors.Join(err, use(ctx, o, samples[i]))
		}
		if errors.Is(err, run.ErrInternal) {
			t.Error(err)
		}
	})
}
