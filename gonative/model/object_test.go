package model

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"lemango/gonative/internal/graphtest"
	"lemango/internal/document"
)

func TestTheManualHasEveryKindAndKey(t *testing.T) {
	page, err := os.ReadFile("../../docs/format.md")
	graphtest.Check(t, err)
	for kind, newState := range kinds {
		text, _, err := document.Marshal(newState())
		graphtest.Check(t, err)
		var names map[string]any
		graphtest.Check(t, json.Unmarshal(text, &names))
		if !strings.Contains(string(page), kind) {
			t.Errorf("the page lacks the kind %s", kind)
		}
		for name := range names {
			if !strings.Contains(string(page), "`"+name) {
				t.Errorf("the page lacks the key %s of %s", name, kind)
			}
		}
	}
}
