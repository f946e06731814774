#include "formats/documents.h"

namespace regard::testing {
namespace {

using ::testing::StartsWith;

Sample page(std::string text) { return {DocumentFormat::html, std::move(text)}; }
Sample markdown(std::string text) { return {DocumentFormat::markdown, std::move(text)}; }

TEST(Html, GivesParagraphsWithCodesAndTakesThemInAnyOrder) {
  const Sample sample = page(
      "<p class=a>\n  The <b>old</b>  <a href='?a&b'>dog</a> has "
      "<code>a<b>b</b></code>.<sup>1</sup> Go.\n<P>Hi");
  EXPECT_EQ(sample.segments(),
            (Segments{"The <g1>old</g1> <g2>dog</g2> has <x3/>.<m4/> Go.", "Hi"}));
  EXPECT_EQ(sample.unchanged(), sample.bytes);
  EXPECT_EQ(sample.with({"<x3/> hat <g2>der Hund</g2> <g1>alt</g1>.<m4/>", "<script> & \"so\""}),
            "<p class=a>\n  <code>a<b>b</b></code> hat <a href='?a&b'>der Hund</a> "
            "<b>alt</b>.<sup>1</sup>\n<P>&lt;script&gt; &amp; \"so\"");
}

TEST(Html, KeepsWhatIsNotText) {
  EXPECT_EQ(page("<title>T</title><script>a<b; '<p>x'</script><style>p{}</style><!-- <p>c "
                 "--><pre>x\n<b>y</b></pre>"
                 "<div translate=NO>no <p translate=yes>yes</p> no</div><p class='a "
                 "notranslate'>no<p>last<textarea>x</textarea>")
                .segments(),
            (Segments{"T", "yes", "last"}));
  EXPECT_EQ(page("Ask <a href=x>#<span>tag</span></a> or <span translate=no>Bo</span>").segments(),
            Segments{"Ask <x1/> or <x2/>"});
}

TEST(Html, KeepsTemplatesAndKeysWhole) {
  EXPECT_EQ(page("<img alt='{% translate \"A cat\" %}'>").segments(), Segments());
  EXPECT_EQ(page("{% if a > b %}Hit <kbd>A</kbd>+<kbd>B</kbd> {{ c|d:'&' }}{% endif %}")
                .with({"<x2/> <x1/> X"}),
            "{% if a > b %}{{ c|d:'&' }} <kbd>A</kbd>+<kbd>B</kbd> X{% endif %}");
  for (const std::string code : {"{% if n > 1 %}class=on{% endif %}", "<?php echo $a->b ?>",
                                 "id=<?= $a->b ?>", "title=\"<?= a b ?>\""})
    EXPECT_EQ(page("<li " + code + ">a</li>").with({"A"}), "<li " + code + ">A</li>");
  EXPECT_EQ(page("{% if a<b %}Hi <?= $a->b ?> {{{ c }}} d{{#if e}}f{{else}}g{{/if}}").segments(),
            (Segments{"Hi <x1/> <x2/> d", "f", "g"}));
  EXPECT_EQ(
      page(
          R"(<% if a %><a href="<?= $b["c"]->d ?>">From {{ start }} to {{ end }} by <%= e.f %></a><% end %>)")
          .segments(),
      Segments{"From <x1/> to <x2/> by <x3/>"});
  EXPECT_EQ(page("{{ if .A }}a{{ end }} b").segments(), (Segments{"a", "b"}));
  EXPECT_EQ(page("<p>a {{</p><p>b }}</p>").segments(), (Segments{"a {{", "b }}"}));
}

TEST(Html, TranslatesAttributesInsideOtherText) {
  const Sample sample =
      page("A <img alt=cat src=cat> and <a title='a dog'>this</a><img alt=':smile:'>");
  EXPECT_EQ(sample.segments(), (Segments{"cat", "a dog", "A <m1/> and <g2>this</g2>"}));
  EXPECT_EQ(
      sample.with({"eine Katze", "'Hund\"", "<g2>das</g2> und <m1/>"}),
      "<a title='&#39;Hund&quot;'>das</a> und <img alt=\"eine Katze\" src=cat><img alt=':smile:'>");
}

TEST(Html, ReadsReferencesAndTextThatLooksLikeACode) {
  const Sample sample = page("caf&eacute; &copy 5 &#150; &lt;g1&gt; a < b");
  EXPECT_EQ(sample.segments(), Segments{"café © 5 – <x1/> a < b"});
  EXPECT_EQ(sample.with({"<x1/> é"}), "&lt;g1&gt; é");
}

TEST(Html, PartsMenusAndLinesButNotAWrappedSentence) {
  EXPECT_EQ(page("<a>Home</a> | <a>About us</a>").segments(), (Segments{"Home", "About us"}));
  EXPECT_EQ(page("<i>Main Street<br>London</i>").segments(), (Segments{"Main Street", "London"}));
  const Sample wrapped = page("It was a long<br>way home");
  EXPECT_EQ(wrapped.segments(), Segments{"It was a long <n1/>way home"});
  EXPECT_EQ(wrapped.with({"Es war <n1/>weit"}), "Es war<br>weit");
}

TEST(Html, LosesAndUnbalancesNoTagWhateverComesBack) {
  const Sample sample = page("a <b>b</b> <i>c</i>");
  for (const char* output :
       {"x y z", "<g1>x <g2>y</g1> z</g2>", "x <g7>y</g7> z<x1/>", "x </g1>y<g1> z"})
    EXPECT_EQ(sample.with({output}), "x <b>y</b> <i>z</i>") << output;
  EXPECT_EQ(sample.with({" "}), sample.bytes);
  EXPECT_EQ(page("a <b>b <i>c</b> d</i>").with({"A", "B", "C", "D"}), "A <b>B <i>C</b> D</i>");
}

TEST(Html, KeepsItsEncodingIfThatCanHoldTheText) {
  const Sample sample = page("<meta charset=iso-8859-1><p>caf\xE9 \x93x");
  EXPECT_EQ(sample.segments(), Segments{"café “x"});
  EXPECT_EQ(sample.with({"für"}), "<meta charset=iso-8859-1><p>f\xFCr");
  EXPECT_EQ(sample.with({"да"}), "<meta charset=UTF-8><p>да");
  const Document silent = read_document("caf\xE9", {DocumentFormat::html, "file", "windows-1252"});
  EXPECT_EQ(silent.rebuild(Segments{"für"}), "f\xFCr");
  EXPECT_EQ(silent.rebuild(Segments{"да"}), "\uFEFFда");
  EXPECT_EQ(page(std::string("\xFF\xFE"
                             "a\0",
                             4))
                .with({"ü"}),
            std::string("\xFF\xFE\xFC\0", 4));
}

TEST(Html, IsRefusedByLineIfDamagedOrDeep) {
  EXPECT_THAT(page("<p>a\n<a href=\"x").refused(), StartsWith("file, line 2: \"<a href="));
  EXPECT_THAT(page("\n\n<script>a").refused(), StartsWith("file, line 3: "));
  EXPECT_THAT(page("a\n\xE9").refused(), StartsWith("file, line 2: the text is not valid utf-8"));
  EXPECT_THAT(page(repeated("<div>", 1001)).refused(),
              StartsWith("file, line 1: elements are nested"));
  EXPECT_EQ(page(repeated("<p><font>a", 2000)).segments().size(), 2000);
}

TEST(Markdown, KeepsCodeTargetsAndFrames) {
  const Sample sample = markdown(
      "---\ntitle: x\n---\n## Head {#h}\n\n> [!NOTE]\n> A **b** [c](u_(1) \"t)\")\n> and `d`.[^1] "
      "E.\n\n"
      "```\ncode\n```\n\n- [ ] ![cat](c.png)\n\n| F | `g` |\n|---|--:|\n| H \\| i | <u>j</u> k "
      "|\n\n[^1]: L m.\n");
  EXPECT_EQ(sample.segments(), (Segments{"Head", "A <g1>b</g1> <g2>c</g2> and <x3/>.<m4/> E.",
                                         "cat", "F", "H | i", "<g1>j</g1> k", "L m."}));
  EXPECT_EQ(sample.unchanged(), sample.bytes);
  EXPECT_EQ(sample.with(
                {"K", "<g2>C</g2> <x3/> <g1>B</g1><m4/>", "Katze", "f|", "h", "K <g1>J</g1>", "l"}),
            "---\ntitle: x\n---\n## K {#h}\n\n> [!NOTE]\n> [C](u_(1) \"t)\") `d` **B**[^1]\n\n"
            "```\ncode\n```\n\n- [ ] ![Katze](c.png)\n\n| f\\| | `g` |\n|---|--:|\n| h | K "
            "<u>J</u> |\n\n[^1]: l\n");
}

TEST(Markdown, KnowsWhatItsParserDoesNot) {
  EXPECT_EQ(
      markdown("a:\n| b | *c* d |\n|-|:-|\n| e | f |\n").with({"A", "B", "<g1>C</g1>", "E|", "F"}),
      "A\n| B | *C* |\n|-|:-|\n| E\\| | F |\n");
  EXPECT_EQ(markdown("Of $5 or $6, $x_1 * y$ is.\n\n$$\nE = m\n$$\n").segments(),
            Segments{"Of $5 or $6, <x1/> is."});
  EXPECT_EQ(markdown("import A from 'a';\n\n[^a]: One\n\n    Two\n\n=== \"Tab\"\n\n    Three\n\n   "
                     " ```\n    a\n\n    b\n    ```\n")
                .segments(),
            (Segments{"One", "Two", "Three"}));
}

TEST(Markdown, KeepsWhatIsNotTextAcrossBlankLines) {
  for (const std::string kept :
       {"<div translate=no>\n\n*no* no\n\n<div>\n\nno\n\n</div>\n\nno\n\n</div>",
        "<div>\n<!-- no\n\nno -->", "<div><script>\n\nno();\n</script></div>",
        "<svg>\n\nno\n\n</svg>", "<p class=notranslate>no",
        "{% highlight c %}\nno = no\n\nno\n{% endhighlight %}",
        "{% highlight c %}\nno\n\n    {%- endhighlight %}",
        "~~~\n{% highlight c %}\n{% endhighlight %}\n~~~", "!!! note\n\n    ```\n    no\n    ```"})
    EXPECT_EQ(markdown("a\n\n" + kept + "\n\nb\n").with({"A", "B"}), "A\n\n" + kept + "\n\nB\n");
  EXPECT_EQ(markdown("!!! note\n\n    ```\n    no\n    ```\n\n    Yes\n").segments(),
            Segments{"Yes"});
}

TEST(Markdown, KeepsCitationsAndSaysIfTheRestIsKept) {
  EXPECT_EQ(markdown("As said [@bo2020, p. 3] here.").segments(), Segments{"As said <m1/> here."});
  EXPECT_EQ(markdown("<div translate=no>\n\na\n").read().warnings.size(), 1);
  EXPECT_EQ(markdown("a\n\n<!-- b").segments(), Segments{"a"});
}

TEST(Markdown, KeepsReferencesThatAreNamedByTheirText) {
  EXPECT_EQ(markdown("See [this] or [that][].\n\n[this]: a\n[that]: b")
                .with({"<g1>dies</g1> <g2>das</g2>"}),
            "[dies][this] [das][that]\n\n[this]: a\n[that]: b");
}

TEST(Markdown, EscapesWhatWouldBecomeMarkup) {
  EXPECT_EQ(markdown("a").with({"1. *b* [c](d) <e> a_b x?a=1&b=2 &amp;"}),
            R"(1\. \*b\* \[c\](d) \<e> a_b x?a=1&b=2 \&amp;)");
}

TEST(Markdown, KeepsALineEndAfterASentenceAndHtmlBlocks) {
  EXPECT_EQ(
      markdown("One is\nwrapped.\nTwo.\n\n<div>\n<p>Three</p>\n</div>\n").with({"1", "2", "3"}),
      "1\n2\n\n<div>\n<p>3</p>\n</div>\n");
  EXPECT_THAT(markdown(repeated(">", 2000) + "a").refused(),
              StartsWith("file, line 1: lists or quotations are nested"));
}

}  // namespace
}  // namespace regard::testing
