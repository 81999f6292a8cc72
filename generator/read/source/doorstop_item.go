package source

import (
	"cmp"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/provedby/provedby/internal/textfile"
)

// doorstopItem is one file of a Doorstop document.
type doorstopItem struct {
	file, uid    string
	header, text string
	attributes   textfile.Value
	// level lacks the zeros that it ends in.
	level                            []int
	endsInZero                       bool
	isActive, isNormative, isDerived bool
}

func readDoorstopItem(fsys fs.FS, file string, entry fs.DirEntry) (*doorstopItem, error) {
	data, err := textfile.ReadListed(fsys, file, entry)
	if err != nil {
		return nil, err
	}
	extension := path.Ext(file)
	item := &doorstopItem{file: file, uid: strings.TrimSuffix(path.Base(file), extension)}
	if strings.EqualFold(extension, ".md") {
		data, err = item.takeMarkdown(textfile.WithLineFeeds(data))
		if err != nil {
			return nil, err
		}
	}
	item.attributes, err = textfile.YAMLValue(data)
	if err != nil {
		return nil, err
	}
	if item.attributes.Kind != textfile.Mapping && !item.attributes.IsEmpty() {
		return nil, textfile.Faultf(1, "this is named like a Doorstop item, and has no attributes such as `text:`; "+
			"mend it, or move it out of the document's folder")
	}
	item.header = cmp.Or(item.header, item.attributes.Get("header").Text)
	item.text = cmp.Or(item.text, outlineOf(item.attributes.Get("text")))
	err = cmp.Or(item.takeLevel(), item.takeFlag("active", &item.isActive, true),
		item.takeFlag("normative", &item.isNormative, true), item.takeFlag("derived", &item.isDerived, false))
	if err != nil {
		return nil, err
	}
	return item, nil
}

// takeMarkdown takes the header and the text from a Markdown item, and returns its front matter.
func (item *doorstopItem) takeMarkdown(text string) (front []byte, err error) {
	rules := 0
	for line := range strings.Lines(text) {
		if strings.TrimRight(line, " \t\n") == "---" {
			rules++
		} else if rules == 0 && strings.TrimSpace(line) != "" {
			break
		}
		text = text[len(line):]
		if rules == 2 {
			break
		}
		front = append(front, line...)
	}
	if rules == 1 {
		return nil, textfile.Faultf(1, "the attributes are never closed; put a line of --- between them and the text")
	}
	item.text = strings.TrimSpace(text)
	if titled, ok := strings.CutPrefix(item.text, "# "); ok {
		item.header, item.text, _ = strings.Cut(titled, "\n")
	}
	return front, nil
}

func (item *doorstopItem) takeLevel() error {
	level := item.attributes.Get("level")
	for part := range strings.SplitSeq(cmp.Or(strings.Trim(level.Text, ". "), "1.0"), ".") {
		number, err := strconv.Atoi(part)
		if err != nil {
			return textfile.Faultf(int(level.Line), "%.40q is no level; write numbers with dots, as in 2.1", level.Text)
		}
		item.level = append(item.level, number)
	}
	for len(item.level) > 1 && item.level[len(item.level)-1] == 0 {
		item.level = item.level[:len(item.level)-1]
		item.endsInZero = true
	}
	return nil
}

// takeFlag reads an attribute that is true or false. A slip in one must not drop a requirement.
func (item *doorstopItem) takeFlag(name string, flag *bool, usual bool) error {
	value := item.attributes.Get(name)
	switch strings.ToLower(strings.TrimSpace(value.Text)) {
	case "":
		*flag = usual
	case "true", "yes", "on", "enabled", "1":
		*flag = true
	case "false", "no", "off", "disabled", "0":
		*flag = false
	default:
		return textfile.Faultf(int(value.Line), "%s is %.40q; write true or false", name, value.Text)
	}
	return nil
}
