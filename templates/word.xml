{# What card.docx changes in pandoc's reference document, unless `theme.docx` is set. Lengths are in 1/20 pt. #}
{% set width, height = {"A4": (11906, 16838), "Letter": (12240, 15840)}[page_size] %}
<w:sectPr>
<w:pgSz w:w="{{ width }}" w:h="{{ height }}"/>
<w:pgMar w:top="1020" w:right="1010" w:bottom="1020" w:left="1010" w:header="500" w:footer="500" w:gutter="0"/>
</w:sectPr>
<!-- styles -->
{% for name, points, before in (("Body Text", 10, 80), ("Compact", 8, 20), ("Note", 8, 40), ("Table Caption", 9, 160), ("Image Caption", 9, 160)) %}
<w:style w:type="paragraph" w:styleId="{{ name|replace(" ", "") }}">
<w:name w:val="{{ name }}"/><w:basedOn w:val="Normal"/><w:qFormat/>
<w:pPr>{% if "Caption" in name %}<w:keepNext/>{% endif %}<w:spacing w:before="{{ before }}" w:after="{{ [before, 60]|min }}"/></w:pPr>
<w:rPr>{% if "Caption" in name %}<w:b/>{% elif name == "Note" %}<w:color w:val="55616E"/>{% endif %}<w:sz w:val="{{ 2 * points }}"/></w:rPr>
</w:style>
{% endfor %}
<w:style w:type="table" w:default="1" w:styleId="Table">
<w:name w:val="Table"/>
<w:tblPr>
<w:tblBorders><w:bottom w:val="single" w:sz="4" w:color="C9D0D7"/><w:insideH w:val="single" w:sz="4" w:color="C9D0D7"/></w:tblBorders>
<w:tblCellMar><w:left w:w="70" w:type="dxa"/><w:right w:w="70" w:type="dxa"/></w:tblCellMar>
</w:tblPr>
<w:tblStylePr w:type="firstRow"><w:rPr><w:b/></w:rPr><w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="E6EBF0"/></w:tcPr></w:tblStylePr>
</w:style>
