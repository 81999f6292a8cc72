package suggest

// These are all of the ranking's weights. They were chosen by hiding the links of
// several projects, and counting how many came back.

// kindWeights say what a term of each kind is worth.
var kindWeights = [...]float32{stem: 1, filler: 0.7, start: 0.5, pair: 0.4}

// How much rarity counts. Titles are short and have few idle words, where code is full of them.
const (
	rarityPower     = 0.25
	codeRarityPower = 1
)

// A text names its subject first, so each word counts for this much less than the one before.
const (
	statementFade = 0.06
	titleFade     = 0.04
)

// The shares of what stands around a text, where the text itself has 1.
const (
	sectionShare  = 0.25 // a requirement's headings
	adjacentShare = 0.25 // the requirements before and after it
	alikeShare    = 0.5  // those that read most like it
	fileShare     = 0.15 // a test's file name
	codeShare     = 0.5  // its code and comments
)

// What a score is multiplied by.
const (
	sharedTest  = 0.35 // the test is in no module, though the requirement's has test files
	otherModule = 0.35 // it is in another module
	otherTier   = 0.5  // the Evidence Type asks for another tier
	takenTest   = 0.9  // it traces to some other requirement
	linkedPlace = 1.3  // it stands with a test of the requirement, its parents or its neighbours
)

// rivalPower is how much a test loses where it fits another requirement better.
const rivalPower = 0.4
