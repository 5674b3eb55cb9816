"""Words of German, French, Spanish, Italian, Portuguese and Dutch, by which a text is known not to be English."""

COMMON = frozenset(
    """der die das dem den des ein eine und ist sind wie viele welche welcher wer mit von im zum zur für nach wir
    le la les du au aux une et est sont quel quelle quels quelles combien dans avec pour qui que nous
    el los las del una es cuál cuántos cuántas qué por con cada il lo gli della delle di quanti quale sono
    os da dos uma em são quantos qual de het een van zijn hoeveel wat welke voor""".split()
)

ABOUT_TIME = frozenset(
    """januar februar märz mai juni juli oktober dezember seit bis vor ab anfang ende quartal halbjahr
    janvier février mars avril juin juillet août septembre octobre novembre décembre depuis avant après jusqu
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre desde hasta antes
    trimestre semestre gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre dal dopo fino
    janeiro fevereiro março maio junho julho setembro outubro novembro dezembro até
    januari februari maart mei augustus sinds vanaf kwartaal""".split()
)
"""Beside one of these, a year does not mean that whole year."""

WHY = r"warum|wieso|weshalb|pourquoi|por qu[eéê]|perché|waarom"
FELL = r"gesunken|sank\w*|gefallen|fiel\w*|zurück\w*|baiss\w+|chut\w+|baj[óa]\w*|cay[óe]\w*|calat\w|caiu|daalde|gedaald"
ROSE = r"gestiegen|stieg\w*|augment\w+|subi[óeu]\w*|aument\w+|steeg|gestegen"
