"""What a column's name suggests about its role."""

import re

_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NUMBER = r"(no|nr|num|number)"

# Each pattern matches a whole name as `normalise_name` returns it. The subject of a name is its
# last word: "customer zip" is a postal code, and "zip population" is not.
DATE = re.compile(
    r"(?!.*\bto date)((.* )?(\w*date|\w*datum|dob|dt|timestamp|datetime)( key| \d+)?|date .*)"
)
TIME = re.compile(r"(.* )?(time|ts|epoch|at|on|created|updated|modified|month|period)( m?s)?")
POSTAL_CODE = re.compile(
    r"(.* )?(zip|zipcode|postcode|postalcode|postal|post code|pincode|pin code|plz|postleitzahl"
    rf"|cep|fips|zcta)( code| {_NUMBER}| \d+)*"
)
PHONE = re.compile(
    r"(.* )?(\w*phone|phonenumber|tel|telefono?|mobile|cell|fax|msisdn|contact|whatsapp)"
    rf"( {_NUMBER}| \d+)*"
)
IDENTIFIER = re.compile(
    r"(.* )?((invoice|order|account|acct|customer|cust|client|member|employee|patient|student"
    r"|ticket|receipt|transaction|serial|policy|contract|card|reference|ref|tracking|booking"
    rf"|document|item|part|product|id) ?{_NUMBER}|code|barcode|sku|isbn|ean|upc|ssn|iban)"
)
SAMPLING_WEIGHT = re.compile(
    r"(.* )?(survey|sampling|design|household|hh|population|pop|poststrat|post strat|rake|raked"
    r"|raking|rim|replicate|respondent|probability|analysis) ?(weight|wt|wgt|wght)s?( \d+)?"
    r"|(fnlwgt|finalwt|finalwgt|[pdf] ?weight|anweight|pweight|pspwght|perwt|hhwt|pwgtp|wgtp"
    r"|wtssall|wtssnr|wtfinl|llcpwt|wt(mec|int) \d+ yr)( \d+)?"
)
# These also name a mass.
WEIGHT = re.compile(
    r"((sample|final|case|person|base|norm|normalised|normalized) ?)?(weight|wt|wgt|wght)s?"
    r"( \d+| w \d+| final| var| factor)?"
)
COUNT = re.compile(r"(.* )?(n|counts?|freq|frequency|cases|copies|repeats|occurrences)( .*)?")
LATITUDE = re.compile(r"(.* )?(lat|\w*latitude|latitud|breitengrad)( .*)?")
LONGITUDE = re.compile(r"(.* )?(lon|lng|long|\w*longitude|longitud)( .*)?")


def normalise_name(name: str) -> str:
    """Return the words of `name` in lower case, separated by spaces: "ZipCode" gives "zip code"."""
    return " ".join(_TOKEN.findall(name)).lower()


def matches_name(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.fullmatch(normalise_name(name)))
