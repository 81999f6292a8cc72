package xmlscan

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/provedby/provedby/internal/seeded"
)

// scan writes each tag after its text, and with its line. Its buffer is the smallest, so that
// tags and delimiters are split between reads.
func scan(text string, maxText int) (string, error) {
	s := New(bufio.NewReaderSize(strings.NewReader(text), 16), 200, 3)
	var out strings.Builder
	for {
		err := s.Next(maxText)
		if errors.Is(err, io.EOF) {
			return out.String(), nil
		} else if err != nil {
			return fmt.Sprint(s.Line), err
		}
		if s.IsStart {
			fmt.Fprintf(
				&out,
				"%s<%s/%s %s@%d>",
				s.Text,
				s.Parent,
				s.Name,
				s.Attributes.Get("k"),
				s.Line,
			)
		} else {
			fmt.Fprintf(&out, "%s</%s>", s.Text, s.Name)
		}
	}
}

func TestScan(t *testing.T) {
	for _, tt := range []struct {
		name, text, want string
		err              error
	}{
		{name: "mixed content", text: "<x:a k='1>&amp;'>b\n<c/>d</x:a >\n", want: "</a 1>&@1>b\n<a/c @2></c>d</a>"},
		{name: "CDATA and comments", text: "<a>1<!-- <b> --><![CDATA[&lt;]]]>2</a>", want: "</a @1>1&lt;]2</a>"},
		{name: "control characters", text: "<a>\x1b\x00</a>", want: "</a @1>\x1b\x00</a>"},
		{name: "long text", text: "<a>" + strings.Repeat("0123456789", 99) + "</a>", want: "</a @1>0123456789</a>"},
		{name: "an encoding", text: "<?xml encoding='latin1'?><a>\xe9</a>", want: "</a @1>é</a>"},
		{name: "its own entity", text: `<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>`, want: "]></a @1>&e;</a>"},
		{name: "nothing", want: "1", err: io.ErrUnexpectedEOF},
		{name: "cut after the root", text: "<a/>\n<!-- b", want: "2", err: io.ErrUnexpectedEOF},
		{name: "crossed tags", text: "<a><b>\n</a>", want: "2", err: ErrBroken},
		{name: "no quotes", text: "<a k=1>", want: "1", err: ErrMalformed},
		{name: "too deep", text: "<a><a><a>\n<a>", want: "2", err: ErrTooDeep},
		{name: "too long", text: "<a k='" + strings.Repeat(">", 300) + "'/>", want: "1", err: ErrTooLong},
	} {
		got, err := scan(tt.text, 10)
		if got != tt.want || !errors.Is(err, tt.err) {
			t.Errorf("%s: got %q and %v, want %q and %v", tt.name, got, err, tt.want, tt.err)
		}
	}
}

func TestWhatIsWrittenIsReadAndRefusedWhereverItIsCut(t *testing.T) {
	type a struct {
		Key   string `xml:"k,attr"`
		Text  string `xml:"b"`
		CDATA string `xml:",cdata"`
	}
	texts := rapid.StringMatching(`[a<>&"'\]\-= é/]{0,20}`)
	seeded.Check(t, func(t *rapid.T) {
		doc := a{texts.Draw(t, "key"), texts.Draw(t, "text"), texts.Draw(t, "cdata")}
		data, err := xml.Marshal(doc)
		if err != nil {
			t.Fatal(err)
		}
		got, err := scan(string(data), 1000)
		want := fmt.Sprintf("</a %s@1><a/b @1>%s</b>%s</a>", doc.Key, doc.Text, doc.CDATA)
		if got != want || err != nil {
			t.Fatalf("%s: got %q and %v, want %q", data, got, err, want)
		}
		for end := range data {
			if _, err := scan(string(data[:end]), 1000); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%s: got %v", data[:end], err)
			}
		}
	})
}
