package bridge

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"lemango/gonative/run"
)

func init() {
	register("sum_of_answers", func(ctx context.Context, _ *struct{}) (any, error) {
		answers := make([][]float64, 4)
		err := run.For(ctx, len(answers), func(i int) error { return ask(ctx, []float64{float64(i)}, &answers[i]) })
		return fmt.Sprint(answers), err
	})
}

func TestQuestionsFromSeveralThreads(t *testing.T) {
	handle := Open()
	defer Close(handle)
	Start(handle, "sum_of_answers", "{}", "", 4, "")
	reused := []float64{0}
	for {
		text := Wait(handle, 10_000)
		if !strings.Contains(text, "question") {
			if !strings.Contains(text, "[[0] [10] [20] [30]]") {
				t.Error(text)
			}
			return
		}
		var asked struct{ Question []float64 }
		if err := (message{[]byte(text), parseTable(Arrays(handle))}).into(&asked); err != nil {
			t.Fatal(err)
		}
		reused[0] = 10 * asked.Question[0]
		answer, _ := newMessage(reused)
		Answer(handle, string(answer.text), formatTable(answer.arrays))
	}
}

func TestClosingEndsUnansweredQuestions(t *testing.T) {
	handle := Open()
	Start(handle, "sum_of_answers", "{}", "", 4, "")
	Wait(handle, 10_000)
	c, _ := lookup[*call](handle)
	Close(handle)
	if !strings.Contains(string(c.reply.text), "canceled") {
		t.Errorf("the reply is %s", c.reply.text)
	}
}
