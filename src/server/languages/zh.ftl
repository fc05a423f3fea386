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
