"""Month names in the major languages."""

# January to December. Inflected and alternative forms are joined by slashes.
_CALENDARS = (
    "january february march april may june july august september/sept october november december",
    "januar/jänner februar märz/maerz/mrz april mai juni juli august september oktober november"
    " dezember",
    "janvier/janv février/fevrier/févr mars avril mai juin juillet/juil août/aout septembre octobre"
    " novembre décembre/decembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre"
    " diciembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "januari februari maart/mrt/maret/marts april mei/maj juni juli augustus/augusti/agustus"
    " september oktober november desember",
    "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada"
    " grudnia",
    "ledna února března dubna května června července srpna září října listopadu prosince",
    "ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie"
    " decembrie",
    "január február március április május június július augusztus szeptember október november"
    " december",
    "tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta"
    " syyskuuta lokakuuta marraskuuta joulukuuta",
    "ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",
    "января/январь февраля/февраль марта/март апреля/апрель мая/май июня/июнь июля/июль"
    " августа/август сентября/сентябрь/сент октября/октябрь ноября/ноябрь/нояб декабря/декабрь",
    "січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня",
    "ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου ιουλίου αυγούστου σεπτεμβρίου οκτωβρίου"
    " νοεμβρίου δεκεμβρίου",
    "يناير فبراير مارس أبريل/ابريل/إبريل مايو يونيو يوليو أغسطس/اغسطس سبتمبر أكتوبر/اكتوبر نوفمبر"
    " ديسمبر",
    "בינואר בפברואר במרץ באפריל במאי ביוני ביולי באוגוסט בספטמבר באוקטובר בנובמבר בדצמבר",
    "जनवरी फरवरी/फ़रवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर/सितम्बर अक्टूबर/अक्तूबर नवंबर/नवम्बर दिसंबर/दिसम्बर",
)


def _month_numbers() -> dict[str, int]:
    numbers = {
        name: number
        for calendar in _CALENDARS
        for number, forms in enumerate(calendar.split(), 1)
        for name in forms.split("/")
    }
    meanings: dict[str, set[int]] = {}
    for name, number in numbers.items():
        meanings.setdefault(name[:3], set()).add(number)
    abbreviations = {short: min(found) for short, found in meanings.items() if len(found) == 1}
    # Finnish November also starts with "mar", but is never cut to it.
    return abbreviations | {"mar": 3} | numbers


MONTHS = _month_numbers()
