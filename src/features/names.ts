// What a column's name says of it. Patterns are matched against its words: `userEmail2` is "user email".

export type Privacy = 'identifier' | 'name' | 'sensitive'

function wordsOf(column: string): string {
  return column
    .normalize('NFKC')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}]+/gu, ' ')
    .replace(/\b(ship|bill|sold|deliver|send|reply) to\b/, 'shipping')
    .replace(/\b(sign|log) in\b/, 'login')
    .trim()
}

/** Words that make a fact about something of the thing itself: `has_email`, `orders_by_phone`, `days_at_address`. */
const ABOUT =
  /\b(has|have|is|uses?|n|num|count|distinct|unique|total|avg|mean|days|months|years|by|per|via|on|in|to|from|with|opt|optin|accepts?|allows?|prefers?|consents?|subscribed|verified|valid|opened|clicked)\b|是否|有无/
const AMOUNT =
  /\b(spend|spent|sales|revenue|amount|qty|quantity|orders|purchases|visits|sessions|clicks|opens|views|pct|percent|share|rate|population|size)\b|数$|额$|量$/
/** E-mail, phone and mobile are also channels, by which amounts are split and choices flagged: `revenue_email`. */
const CHANNEL = /\b(e ?mail|phone|mobile|whatsapp)$/
const CHOICE = /\b(channel|source|medium|platform|newsletter|marketing|preference|pref)\b/

const HASHED = '( (hash|hashed|sha|md|digest))*$'
const IDENTIFIER = new RegExp(
  '(\\b(e ?mail|(tele|cell|mobile)? ?phone|mobile|tel|fax|msisdn|whatsapp|(ip|mac|e ?mail) ?(addr|address)?|ipv|' +
    'address( line)?|addr|street|idfa|idfv|gaid|aaid|adid|maid|imei|imsi|oaid|udid|uuid|guid|ssn|passport|iban|' +
    '(device|android|advertising|cookie|session|visitor|open|union|national|tax|wechat|anonymous) ?id|' +
    '(id|credit|bank) ?card ?(no|number)|id ?card|password|token)( ?(no|nr|number))?' +
    '|(邮箱|邮件|手机|电话|地址|住址|身份证|护照|设备|微信|银行卡|qq)(号|号码|id| id)|邮箱|电子邮件|手机|电话|地址|住址|身份证|联系方式)' +
    HASHED,
)
const PERSON =
  'first|last|middle|given|family|sur|fore|full|maiden|nick|user|screen|display|real|legal|customer|client|member|contact|person|account|billing|shipping|recipient|buyer|f|l'
const NAME = new RegExp(
  `(^name|\\b(${PERSON}) ?name|\\b(vorname|nachname|pr[eé]nom|apellidos?)|(客户|用户|会员)名称?|姓名|昵称|名字|收货人|收件人|联系人|^姓|^名)${HASHED}`,
)
const SENSITIVE =
  /\b(race|racial|ethnic\w*|hispanic|caste|religio\w*|faith|health|medical|medications?|diagnos\w*|diseases?|disabilit\w*|pregnan\w*|hiv|sexual\w*|lgbt\w*|transgender|politic\w*|party affiliation|(trade|labou?r) union|union member\w*)\b|民族|种族|宗教|信仰|健康|疾病|病史|残疾|怀孕|性取向|政治|党派/

/** Whether the name is that of an identifier, a person's name, or a matter that advertisers must not target by. */
export function privacyOf(column: string): Privacy | undefined {
  const words = wordsOf(column)
  if (SENSITIVE.test(words)) return 'sensitive'
  if (ABOUT.test(words) || (CHANNEL.test(words) && (AMOUNT.test(words) || CHOICE.test(words)))) return undefined
  if (IDENTIFIER.test(words)) return 'identifier'
  return NAME.test(words) ? 'name' : undefined
}

/** These are codes after an amount too, as in `sales_rep_id` or `spend_category`. */
const CODE =
  /\b(id|ids|code|codes|zip|zipcode|postcode|postal|plz|sku|mcc|fips|naics|type|category|segment|cluster|status)$/
/** After an amount these only say where it was counted, as in `sales_region` or `orders_store`. */
const GROUPING =
  /\b(country|region|state|province|city|district|store|branch|channel|browser|os|gender|sex|occupation|language)$|编码|代码|编号|邮编|类型|类别|渠道|地区|省份|城市|性别$|职业$/

/** Whether whole numbers under this name stand for things, as in `zip` or `store_id`, rather than count them. */
export function isCodeName(column: string): boolean {
  const words = wordsOf(column)
  return !ABOUT.test(words) && (CODE.test(words) || (GROUPING.test(words) && !AMOUNT.test(words)))
}

/** Whether the name may be that of a number handed out, as `loyalty_no` is. `visit_number` is too, so the values must agree. */
export function isSerialName(column: string): boolean {
  const words = wordsOf(column)
  return /(\b(no|nr|number|key|sk|ref|reference)|号|号码)$/.test(words) && !ABOUT.test(words) && !AMOUNT.test(words)
}

export function isAmountName(column: string): boolean {
  return AMOUNT.test(wordsOf(column))
}

/** What pandas, R and spreadsheets call a column that numbers the rows. */
export function isCounterName(column: string): boolean {
  return /^(|unnamed|index|index level|column|row|row ?(no|num|number|id)|序号|行号)$/.test(wordsOf(column))
}

/** Whether `NA` under this name is likely a place: Namibia, North America or Naples. */
export function isPlaceName(column: string): boolean {
  return /\b(country|nation|region|continent|market|province)\b|国家/.test(wordsOf(column))
}
