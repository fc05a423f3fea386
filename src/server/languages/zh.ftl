### The words of the students' pages, in Simplified Chinese. See en.ftl.

## Every page

skip-to-content = 跳到正文
nav-site = 网站导航
nav-problems = 题目
nav-submissions = 提交记录
nav-gradebook = 成绩册
nav-people = 成员
nav-manage = 管理
nav-log = 日志
nav-account = { $name } 的账户
log-in = 登录
log-out = 退出登录
back = 返回
previous-page = 上一页
next-page = 下一页
role = { $role ->
        [student] 学生
        [assistant] 助教
        [instructor] 教师
       *[other] { $role }
    }
verdict = { $verdict ->
        [accepted] 通过
        [wrong-answer] 答案错误
        [time-limit] 超出时间限制
        [memory-limit] 超出内存限制
        [output-limit] 超出输出限制
        [runtime-error] 运行错误
        [forbidden-call] 禁止的系统调用
        [compile-error] 编译错误
        [judge-error] 评测出错
        [skipped] 已跳过
        [rule-violation] 违反规则
       *[other] { $english }
    }
being-judged = 评测中

## Accounts

name = 用户名
password = 密码
new-password = 新密码
password-length = 至少 { $least } 个字符
login-help = 没有账户，或忘记了密码？请向老师索取链接。
login-name = 登录用户名
join-title = 创建{ role }账户
join-name-help = 如有学号，请填学号
join-full-name = 姓名
join-optional = 选填
join-button = 创建账户
join-have-account = 已经有账户了？
join-logged-in = 你已以 { $name } 的身份登录，不需要新账户。
reset-title = 设置密码
reset-button = 保存并登录
account-title = 账户
account-changed = 密码已修改。
account-password-help = 修改密码后，其他设备上的登录会失效，令牌也会被撤销。
account-current-password = 当前密码
account-change-password = 修改密码
tokens-title = API 令牌
tokens-help = 持续集成所用的令牌在这里创建。要从终端提交，请运行：
token-label = 名称
token-made = 创建时间
token-revoke = 撤销
token-make = 创建令牌
token-title = 你的新令牌
token-advice = 在持续集成中，把 RJUDGE_TOKEN 设为这个令牌，把 RJUDGE_SERVER 设为 { $site }。
secret-copy = 请现在复制，它不会再次显示。

## Signing in from an LMS or a provider

connect-title = 这是你的账号吗？
connect-question = 你正在以 { $person } 的身份登录，而这个浏览器已经登录了账号 { $account }。如果两者都是你，请把它们关联起来，你的全部作业就会保存在同一个账号里。
connect-yes = 是，关联它们
connect-no = 不，那不是我的账号
ways-title = 登录方式
ways-connected = 已关联到此账号。
ways-connect = 关联到此账号
ways-connect-course = 要关联此账号，请保持登录，然后在这个浏览器中从该课程打开一份作业。
ways-terminal = 终端
ways-terminal-link = 输入 rjudge login 显示的验证码
terminal-title = 登录终端
terminal-done = 已完成，可以回到终端了。
terminal-help = 请输入你自己的终端显示的验证码。切勿输入别人发给你的验证码，否则对方会得到你的账号。
terminal-code = 验证码
terminal-approve = 确认
login-provider = 通过 { $provider } 登录
login-lms = 如果你的课程在教学平台（LMS）上，请在那里打开作业，无需密码。
login-staff-only = 只有教师和助教使用密码登录。
window-title = 打开评测系统
window-why = 评测系统需要在单独的窗口中运行。
window-open = 在新窗口中打开
window-again = 如果新窗口显示错误，请刷新本页后重试。
error-another-browser = 这次登录是在另一个浏览器中开始的，或者 Cookie 被禁用了；请在单独的窗口中重新开始
error-disabled = 你的账号已停用；请联系教师
error-spent-sign-in = 这次登录已被使用或已过期；请重新开始
error-accounts-changed = 在询问你之后，账号已发生变化；请重新开始
error-no-provider = 本评测系统未启用单点登录
error-terminal-code = 没有终端在等待这个验证码；请检查
error-not-on-roster = 你不在本课程的名单上；请联系教师把你加入
error-another-course = 本评测系统属于另一门课程；请联系教师
error-not-a-member = 只有本课程的学生、教师和助教可以使用评测系统
error-no-course = 评测系统尚未关联到本课程；需要教师先打开一次
error-spent-launch = 这次启动已被使用或已过期；请在课程中重新打开链接
error-no-passwords = 这里的学生不使用密码；请通过课程或学校登录，在终端中请使用 `rjudge login --browser`
error-login-crowd = 正在登录的人太多；请稍后再试
error-provider-refused = 身份提供方没有让你登录（{ $code }）；请重新开始
error-no-launch = 教学平台没有发来令牌（{ $code }）；请在课程中重新打开链接
error-unknown-lms = 没有登记签发者为 `{ $issuer }`、客户端 ID 为 `{ $client }` 的教学平台；教师可以在评测系统的 LMS 页面添加
error-token = 登录被拒绝，因为{ $flaw }；请重新开始
token-flaw-malformed = 令牌格式有误，或缺少必需的声明
token-flaw-signature = 令牌不是用已登记签发者公布的密钥签名的
token-flaw-time = 令牌已过期，或两台服务器的时钟不一致
token-flaw-issuer = 令牌来自另一个签发者
token-flaw-audience = 令牌是发给另一个客户端的
token-flaw-nonce = 令牌对应另一个请求，或已被使用过

## Refusals

refusal-not-found = 找不到你要的内容
refusal-logged-out = 请先登录
refusal-forbidden = 你不能这样做
refusal-too-large = 内容太大
refusal-too-often = 请稍等片刻
refusal-host = 服务器出了问题
refusal-other = 操作没有成功
refusal-details = 技术细节
go-to-problems = 前往题目列表
error-host = 服务器出错了，原因已记入日志。请稍后再试。
error-no-page = 这个地址没有内容。
error-malformed = 地址或表单的格式不对。请返回后重试。
error-logged-out = 你尚未登录。请登录后重试。
error-for-instructors = 只有教师可以使用这项功能。
error-stale-form = 这个表单已过期，或来自其他网站。请刷新页面。
error-slow-request = 请求传输超时。请重新发送。
error-large-request = 请求超过了 { $limit } 的上限。请减少内容。
error-broken-upload = 无法读取上传的文件（{ $why }）。请重新上传。
error-no-upload = 表单中没有文件。请选择一个文件。
error-too-often = { $what ->
        [logins] 登录失败
        [sign-ups] 注册
        [submissions] 提交
        [runs] 运行
       *[other] 请求
    }的次数太多。请在 { $seconds } 秒后重试。
error-wrong-login = 用户名或密码不正确。
error-wrong-password = 当前密码不正确。
error-password-length = 密码的长度应为 { $least } 到 { $most } 个字符。
error-spent-link = 这个链接已被使用或已过期。请向老师索取新链接。
error-name = 名字只能有一行，长度为 1 到 { $most } 个字符。
error-name-taken = 用户名 `{ $name }` 已被使用。请换一个。
error-label = 名称只能有一行，最多 { $most } 个字符。
error-many-tokens = 每个账户最多有 { $most } 个令牌。请先撤销一个。
error-no-token = 你没有这个令牌。
error-no-submission = 你没有编号为 { $id } 的提交。
