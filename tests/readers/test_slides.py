import io

import pptx
import pytest
from lxml import etree
from PIL import Image
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.util import Cm

from tests.readers.packages import NAMESPACES, as_strict
from tests.readers.shown import blocks_of, texts_of, warnings_of

PLACE = (Cm(1), Cm(5), Cm(8), Cm(4))


@pytest.fixture
def deck():
    return pptx.Presentation()


@pytest.fixture
def saved(deck, tmp_path):
    def save():
        deck.save(tmp_path / "a.pptx")
        return tmp_path / "a.pptx"

    return save


def add_slide(deck, text=None):
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    if text:
        slide.shapes.add_textbox(*PLACE).text = text
    return slide


def test_what_is_hidden_or_a_picture_is_counted(deck, saved):
    add_slide(deck, "Old plan.").element.set("show", "0")
    slide = add_slide(deck, "Old price.")
    slide.shapes[0].element.find(".//{*}cNvPr").set("hidden", "1")
    slide.shapes.add_textbox(Cm(-20), 0, Cm(5), Cm(2)).text = "Parked."
    slide.shapes.add_textbox(*PLACE).text = "New plan."
    Image.new("L", (4, 4)).save(picture := io.BytesIO(), "png")
    slide.shapes.add_picture(picture, *PLACE)
    assert [(block.page, block.text) for block in blocks_of(saved())] == [(2, "New plan.")]
    assert warnings_of(saved()) == ["not read: 1 hidden slide, 2 hidden shapes, 1 picture"]


@pytest.mark.parametrize("formatted", ["cells", "labels", "axis"])
def test_a_charts_percentages(deck, saved, formatted):
    data = CategoryChartData(number_format="0%" if formatted == "cells" else "General")
    data.categories = ["Bus"]
    data.add_series("Share", [0.25])
    chart = add_slide(deck).shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *PLACE, data).chart
    if formatted == "labels":
        chart.plots[0].series[0].data_labels.number_format = "0%"
    if formatted == "axis":
        chart.value_axis.tick_labels.number_format = "0%"
    assert texts_of(saved()) == ["| Bus | 25% |"]


def test_grouped_categories_and_a_scatter_chart(deck, saved):
    grouped, scattered = CategoryChartData(), XyChartData()
    year = grouped.add_category("2024")
    year.add_sub_category("Q1"), year.add_sub_category("Q2")
    grouped.add_series("Sales", [3, 4])
    scattered.add_series("Load").add_data_point(1.5, 70)
    add_slide(deck).shapes.add_chart(XL_CHART_TYPE.LINE, *PLACE, grouped)
    add_slide(deck).shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, *PLACE, scattered)
    assert texts_of(saved()) == ["| 2024 Q1 | 3 |", "| 2024 Q2 | 4 |", "| 1.5 | 70 |"]


def test_smartart(deck, saved):
    slide = add_slide(deck)
    point = '<dgm:pt modelId="1"><dgm:t><a:p><a:r><a:t>Log the parcel</a:t></a:r></a:p></dgm:t></dgm:pt>'
    data = f"<dgm:dataModel {NAMESPACES}><dgm:ptLst>{point}</dgm:ptLst></dgm:dataModel>".encode()
    link = slide.part.relate_to(Part(PackURI("/ppt/data1.xml"), "text/xml", slide.part.package, data), "x/diagramData")
    graphic = slide.shapes.add_table(1, 1, *PLACE).element.find(".//{*}graphicData")
    graphic.set("uri", "http://schemas.openxmlformats.org/drawingml/2006/diagram")
    graphic[:] = [parse_xml(f'<dgm:relIds {NAMESPACES} r:dm="{link}"/>')]
    assert texts_of(saved()) == ["- Log the parcel"]


def test_a_shape_with_an_equation_is_read_once(deck, saved):
    shape = add_slide(deck, "Area: ").shapes[0].element
    power = "<m:sSup><m:e><m:r><m:t>r</m:t></m:r></m:e><m:sup><m:r><m:t>2</m:t></m:r></m:sup></m:sSup>"
    shape.find(".//{*}p").append(parse_xml(f'<x:m xmlns:x="urn:x" {NAMESPACES}><m:oMath>{power}</m:oMath></x:m>'))
    xml = etree.tostring(shape).decode()
    forms = f"<mc:Choice>{xml}</mc:Choice><mc:Fallback>{xml}</mc:Fallback>"
    shape.getparent().replace(shape, parse_xml(f"<mc:AlternateContent {NAMESPACES}>{forms}</mc:AlternateContent>"))
    assert texts_of(saved()) == ["Area: r^2"]


def test_lettered_items_and_symbols(deck, saved):
    paragraph = add_slide(deck, "At most 5 ").shapes[0].text_frame.paragraphs[0]
    paragraph._p.get_or_add_pPr().append(parse_xml(f'<a:buAutoNum {NAMESPACES} type="alphaLcParenR" startAt="2"/>'))
    sign = paragraph.add_run()
    sign.text = "\uf06dg"
    sign.font._rPr.append(parse_xml(f'<a:sym {NAMESPACES} typeface="Symbol"/>'))
    assert texts_of(saved()) == ["b) At most 5 µg"]


def test_strict_open_xml(deck, saved):
    add_slide(deck, "Open at nine.")
    assert texts_of(as_strict(saved())) == ["Open at nine."]
