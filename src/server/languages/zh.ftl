### The words of the students' pages, in Simplified Chinese. See en.ftl.

## Every page

skip-to-content = 跳到正文
nav-site = 网站导航
nav-problems = 题目
nav-submissions = 提交记录
nav-gradebook = 成绩册
nav-marking = 评分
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
tests-do-not-compile = 部分测试无法编译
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
error-id-taken = 你的学号已对应另一个登录身份的账号，或对应多个账号；请联系教师处理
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
error-no-trial = 找不到这次运行。运行结果只保留一小时。
error-no-version = 这个版本已不再保留。请选择较新的版本。
error-no-explanation = 编译器没有这个错误码的说明。
error-other-problem = 提交 { $id } 属于另一道题。请从它自己的页面打开。
error-backlog = 你已有 { $most } 份解答在排队。请等其中一些评测完毕。
error-large-source = 源代码超过了 { $limit } 或 { $files } 个模块文件的上限。请减少内容。
error-module-path = { $path } 不能用作模块路径。请从主文件所在的文件夹写起，例如 `game/board.rs`。
error-large-input = 输入超过了 { $limit } 的上限。请缩短输入。
error-input = 无法读取这个输入（{ $why }）。
error-input-like = 无法读取这个输入（{ $why }）。请仿照 `{ $example }` 来写。
error-input-like-lines = 无法读取这个输入（{ $why }）。请仿照下面的格式：{ $example }
error-constraint = 这个输入不符合数据范围（{ $why }）。
error-upload-zip = 无法使用 { $file }（{ $why }）。请压缩 Cargo 项目或其中的 `src` 文件夹，不要包含 `target`。
upload-damaged = 它不是完整的 zip 文件
upload-entries = 其中的条目超过了 { $limit } 个的上限
upload-size = 解压后超过了 { $limit } 的上限
upload-outside = { $path } 指向压缩包之外
upload-ambiguous = { $one } 和 { $other } 都可能是解答
upload-no-rust = 其中没有 Rust 文件
error-upload-text = 无法使用 { $file }，因为它不是 UTF-8 文本。请选择 Rust 文件或 zip 压缩包。

## The problem page

statement-language = 题面语言
hint = 提示 { $number }
editorial = 题解
your-solution = 你的解答
files = 文件
new-file = 新建文件
delete-file = 删除当前文件
upload = 上传文件或 zip
start-over = 重新开始
versions = 历史版本
run-examples = 运行示例
submit = 提交
format = 格式化
editor-keys = 按 Ctrl+Enter 运行示例。要用键盘离开编辑器，请先按 Esc，再按 Tab。
own-input = 用自己的输入运行
run-input = 运行这个输入
results = 评测结果
history = 你最近的提交
all-submissions = 全部提交
format-failed = rustfmt 无法解析 { $files }，文件保持原样。运行示例可以看到语法错误。
format-unavailable = 评测机现在无法格式化代码。如果一直如此，请告诉老师。
trial-title = 试运行
back-to-problem = 返回题目
explanation-title = 编译器对 { $code } 的说明

## A result

result = 结果
progress = 已完成的测试
progress-queued = 排队中
progress-judging = 评测中
progress-compiling = 编译中
progress-testing = 测试中：{ $done }/{ $count }
progress-searching = 正在寻找会出错的小输入
progress-reporting = 已运行 { $count } 个测试，正在生成报告
progress-reload = 刷新以查看结果
your-input = 你的输入：
not-judged = 未判定对错
judge-error = 这是评测系统的故障，与你的解答无关。老师可以安排重新评测。
passed-examples = { $count } 个示例中通过 { $passed } 个
passed-tests = { $count } 个测试中通过 { $passed } 个，得分
test-example = 示例 { $number }
test-hidden = 隐藏测试 { $number }
test-passed = 通过
test-failed = 未通过
staff-only = 学生看不到这些内容
violations-title = 解答违反了规则，因此不得分
violation = { $rule ->
        [unsafe] 这里没有通过“不得使用 unsafe”的检查
        [loops] 这里没有通过“不得使用循环”的检查
        [recursion] 这里没有通过“不得使用递归”的检查
        [item] 这里没有通过禁用项的检查 { $name }
        [rustfmt] 这里没有通过 rustfmt 的检查，请点击“格式化”
       *[other] { $english }
    }
counterexample = 一个会出错的小输入
run-counterexample = 用它作为输入运行
another-fault = 这是另一个错误。没有找到与该测试以相同方式出错的输入。
test-from-reference = 参考解答能通过这个测试，其中的期望值来自参考解答。要在自己的电脑上调试，请把它粘贴到 { $file } 的末尾。
no-counterexample = 新生成的 { $count } 个输入都没有出错。错误可能只在少见的或很大的输入上出现。
as-unit-test = 写成单元测试
warnings = { $count } 条警告
each-test = 各个测试
hidden-failed = { $count } 个隐藏测试未通过；
at-most = 最多用时 { $time }，内存 { $memory }
first-tests = 这里只列出前 { $count } 个。
column-group = 子任务
column-verdict = 结果
column-tests = 测试
column-score = 得分
column-needs = 依赖
column-test = 测试
column-time = 用时
column-memory = 内存
detail-input = 输入
detail-expected = 预期
detail-yours = 你的
detail-code = 代码
detail-left = 左边
detail-right = 右边
detail-diff = 差异
detail-dialogue = 交互过程
detail-why = 原因
detail-where = 位置
detail-printed = 打印内容
detail-nothing = （空）
reason-failure = { $kind ->
        [stack-overflow] 栈溢出（上限为 { $limit }）。请检查递归是否没有终点或层数太深。
        [thread-stack-overflow] 某个线程的栈溢出了。请检查递归是否没有终点或层数太深。
        [memory] 内存用量超过了 { $limit } 的上限。
        [allocation] 申请的内存远超 { $limit } 的上限。
        [output] 输出超过了 { $limit } 的上限。
        [cpu] CPU 用时超过了 { $limit } 的上限。
        [idle] 休眠或等待超过了 { $limit }。
        [deadlock] { $open ->
            [true] 死锁：评测方在等你这一行结束。请输出换行并刷新缓冲区。
           *[false] 死锁：你的程序和评测方都在等待。每输出一行都要刷新 stdout，并且只读取评测方发送的内容。
        }
        [threads] 线程数量超过了上限。
        [processes] 进程数量超过了 { $limit } 个的上限。
        [memory-error] { $error ->
            [use-after-free] 程序使用了已经释放的内存。
            [use-after-scope] 程序在作用域结束后使用了局部变量。
            [overrun] 程序的访问越过了内存块的边界。
            [double-free] 程序重复释放了同一块内存。
            [wrong-free] 程序释放了未曾分配的内存。
            [overlap] 程序在重叠的内存区间之间复制。
            [leak] 内存泄漏：程序没有释放在这里分配的内存。
           *[other] 程序使用了无效的指针。
        } { $place }
        [scratch] 写入的文件太大或太多。
        [forbidden-call] 程序试图启动进程、发送信号或使用网络，沙箱禁止这些操作。
        [panic] 程序在 { $place } 处 panic：{ $message }
        [signal] { $number ->
            [11] 程序访问了不属于它的内存（段错误）。
            [6] 程序异常中止。
           *[other] 程序被信号 { $number } 终止。
        }
        [exit] 程序以状态码 { $number } 退出。
        [no-answer] 程序没有给出答案就退出了。
       *[other] { $english }
    }{ $printing ->
        [true] 程序还打印了大量调试信息，这也很耗时。
       *[false] { "" }
    }
reason-difference = 你的答案与预期不同。
growth-title = 用时随生成输入的规模如何增长
growth-size = 规模
growth-reference = 参考解答
growth-limit = 时间限制
growth-over = 超时
growth-table = 以表格显示
slow-endless = 程序在很小的输入上也会超时，请检查是否有不会结束的循环或递归。
slow-not-found = 在生成的 { $count } 个输入中没有找到运行很慢的。超时的测试可能有特殊的结构，或者触发了少见的死循环。
slow-growth = 程序在{ $pattern ->
        [random] 随机输入
        [path] 一条长链
        [star] 菊花图（一个结点与其余所有结点相连）
        [caterpillar] 毛毛虫树（长链的每个结点带一片叶子）
        [balanced] 平衡二叉树
        [grid] 方形网格图
        [dense] 边数最多的图
        [all-equal] 元素全部相同的输入
        [equal-but-last] 只有最后一个元素不同的输入（如 aaaab）
        [equal-but-first] 只有第一个元素不同的输入（如 baaaa）
        [sorted] 从小到大排列的输入
        [reversed] 从大到小排列的输入
        [rise-and-fall] 先升后降的输入
        [two-values] 只有两种取值的输入
        [periodic] 以短周期重复的输入（如 abababab）
        [fibonacci] 按斐波那契串排列的输入（如 abaababa）
        [lowest] 取最小允许值的输入
        [highest] 取最大允许值的输入
        [extremes] 取范围两端值的输入
        [many-cases] 含有大量小数据的输入
       *[other] 生成的输入
    }上很慢。{ $own ->
        [unknown] { "" }
        [constant] 它的用时几乎不随规模变化。
        [beyond] 以 n 表示规模，它的用时增长得比 n⁴ 还快，可能是指数级的。
       *[other] 以 n 表示规模，它的用时约为 { $own }。
    }{ $reference ->
        [unknown] { "" }
        [constant] 参考解答的用时几乎不随规模变化。
        [beyond] 参考解答的用时增长得比 n⁴ 还快。
       *[other] 参考解答的用时约为 { $reference }。{ $same ->
            [true] 两者的增长相同，请检查复制、打印等耗时的步骤。
           *[false] { "" }
        }
    }
game-summary = 双方都采用最优策略时，先手{ $ending ->
       *[wins] 获胜
        [loses] 落败
        [wins-on-tie] 因平局而获胜
        [only-ties] 只能打平
    }{ $totals ->
        [none] { "" }
       *[other] ，比分为 { $totals }
    }。
game-takes = { $player ->
       *[first] 先手
        [second] 后手
    }从{ $side ->
       *[left] 左
        [right] 右
    }端取走 { $number }，比分 { $first } : { $second }
game-subtracts = { $player ->
       *[first] 先手
        [second] 后手
    }减去 { $number }
game-cannot-move = { $player ->
       *[first] 先手
        [second] 后手
    }无法操作，落败
game-erases = { $player ->
       *[first] 先手
        [second] 后手
    }擦掉 { $number }，异或值从 { $before } 变为 { $after }
game-starts-with-zero = 轮到{ $player ->
       *[first] 先手
        [second] 后手
    }时异或值为 0，获胜

## Assignments and submissions

error-no-assignment = 没有名为 `{ $id }` 的已开放作业。请查看题目列表。
error-no-problem = 没有名为 `{ $name }` 的已开放题目。请查看题目列表。
error-misspelt-problem = 没有名为 `{ $name }` 的已开放题目。你要找的是 `{ $guess }` 吗？
error-no-attempts = 提交次数已用完：{ $title } 的这道题只能提交 { $count } 次。你仍然可以运行示例。
error-out-of-time = 你在 { $title } 的作答时间已于 { $end } 结束。如需延时，请联系老师。
error-closed-at = 作业 { $title } 已于 { $end } 关闭。如需延期，请联系老师。
error-closed = 作业 { $title } 不再接受提交。如需延期，请联系老师。
error-no-scoreboard = 这份作业没有排行榜。
reason-unanswered = 这里不提供参考答案，因此不判定对错。
length = { $minutes } 分钟
lateness = { $closed ->
        [true] 在关闭后提交，不得分
       *[false] 迟交 { $days } 天{ $penalised ->
            [true] ，扣 { $penalty }
           *[false] { "" }
        }
    }
ungraded = 未评分
attempts-left = 还可提交 { $count } 次
problem-changed = 这道题在你打开之后有改动。你的代码会保留。
reload-problem = 载入新版本
announcements = 公告
time-left = 剩余时间
time-is-over = 作答时间已结束
closed = 已关闭
due = 截止时间
points-of = { $points }/{ $worth } 分
points-withheld = 满分 { $worth } 分，结果暂不公布
handed-in = 已提交
adjusted = { $author } 调整了得分，原为 { $before } 分：
scoreboard = 排行榜
grades = 成绩
settings = 设置
point-changes = 你的得分变动
column-when = 时间
column-problem = 题目
column-before = 变动前
column-after = 变动后
change-rejudged = 重新评测
change-draft = 老师或助教采用了你的草稿
change-adjusted = 老师或助教作了调整
change-extension = 你的延期有变动
change-assignment = 作业有变动
change-marked = 已人工评分
change-slip-days = 你的宽限天数有变动
marked-by-hand = 人工评分
marked-total = 合计（含自动评测得分）
marks-to-come = 人工评分待公布
marked-by = 评分人：{ $author }。
marked-another = 这些分数是针对你的另一次提交给出的。
marks-are-late = 迟交扣分同样适用于这些分数。
plain-text = 纯文本
new-feedback = 以下题目有新的评分或评语：
next-up = 接下来
next-step = 下一步：
all-solved = 这里的题目你已全部完成。返回课程
continue = 继续：{ $title }
solved-count = 已完成 { $solved } / { $count }
handed-in-count = 已提交 { $solved } / { $count }
more-practice = 更多练习
filter-tag = 标签
filter-any = 不限
filter-state = 进度
filter-solved = 已完成
filter-unsolved = 未完成
filter-apply = 筛选
slip-days = 宽限天数
slip-left = 本学期你还有 { $count } 个宽限日。
slip-spent = 本作业最多可用 { $count } 个，你已用 { $spent } 个。
slip-moves = 再用一个，你的截止时间将延至
slip-wins = 可为已提交的作业挽回 { $points } 分。
slip-wins-nothing = 对目前已提交的作业不会挽回任何分数。
slip-team = 小组内每位成员都会同时使用。
slip-spend = 使用一个宽限日
slip-not-here = 这份作业不能使用宽限日
slip-over-limit = 这份作业最多只能使用 { $count } 个宽限日
slip-none-left = 你的宽限日不够了
slip-team-has-none = 小组须一起使用宽限日，而 { $name } 的宽限日不够了
slip-past-closing = 再用宽限日也没有作用，因为关闭之后不再接受提交
submit-late = 现在提交对 { $title } 而言已迟交：{ $lateness }。最多可得 { $points } / { $worth } 分。
submit-slip = 使用宽限日可以改变这一点。
submit-no-attempts = 提交次数已用完，无法提交。你仍然可以运行示例。
submit-over = 作答时间已结束，无法提交。你仍然可以运行示例。
resize-columns = 题面宽度
resize-rows = 结果区高度
go-back = 返回上一页
comments = 评语
credit-points = { $points }/{ $worth } 分。
credit-counts = 这次提交计入成绩。
credit-unjudged = 满分 { $worth } 分，还没有结果。
credit-withheld = 已提交，满分 { $worth } 分，结果暂不公布。
credit-before-opening = 这次提交早于作业开放，不计入成绩。
credit-before-starting = 这次提交早于开始计时，不计入成绩。
credit-after-closing = 这次提交晚于作业关闭，不计入成绩。
credit-out-of-time = 这次提交晚于作答时间结束，不计入成绩。
credit-superseded = 这次提交不计入成绩，计入成绩的是
credit-superseded-end = 。
credit-adjusted = { $author } 把这道题的得分调整为 { $points } 分：
credit-late = { $lateness }。
credit-attempts = { $left }。
cell-counts = { $points }/{ $worth }，计入成绩
cell-withheld = 暂不公布
cell-outside = 不计入成绩
not-open-yet = 这份作业尚未开放。
opens = 开放时间
time-ends = 作答结束时间
until = 关闭时间
extended = （已为你延期）
so-far = （暂计）
condition-duration = 从开始作答起，你有 { $length }{ $closes ->
        [true] ，但不能超过关闭时间
       *[false] { "" }
    }。计时不能暂停。
condition-penalty = 每迟交一天扣 { $share } 的得分，不足一天按一天计。
condition-no-penalty = 迟交会被标记，但不扣分。
condition-grace = 截止后 { $length }内不算迟交。
condition-most-days = 迟交超过 { $count } 天不得分。
condition-closes = 此时间之后不再接受提交：
full-stop = 。
condition-attempts = 每道题可提交 { $count } 次。运行示例和本身无法编译的提交都不占用次数。如果只是部分测试无法编译，其余测试照常运行，并占用一次。
start-question = 现在开始计时吗？计时不能暂停。
start = 开始作答
start-help = 开始后才会显示题目。
column-difficulty = 难度
column-best = 你的最好结果
column-points = 得分
difficulty = { $level ->
        [easy] 简单
        [medium] 中等
       *[hard] 困难
    }
not-tried = 未提交
more-results = 还有结果未出
judge-failed = 有一次提交评测失败，请告诉老师
condition-examples-until = 你只能看到示例的结果，其余结果的公布时间为
condition-examples = 在老师公布其余结果之前，你只能看到示例的结果。
condition-examples-while-working = 作答时间结束前，你只能看到示例的结果。
condition-best = 成绩以最好的一次提交为准。
find-label = 题目的名称或编号
find-hint = 名称或编号
find = 查找
practice = 练习
no-problems = 还没有开放的题目。
no-problem-found = 没有找到名称或编号相符的已开放题目。
column-place = 名次
column-student = 学生
you = 你
scoreboard-empty = 还没有人得分。
scoreboard-ties = 得分相同时，先达到该分数的学生排在前面。
scoreboard-withheld = 结果公布后才会显示排行榜。
submission-title = 提交 { $id }
submission-by = 提交者 { $name }，
open-in-editor = 在编辑器中打开
earlier-result = 这是较早的评测结果，成绩以最新的为准。
outdated-result = 这次评测之后题目有所改动。在老师重新评测之前，结果保持不变。
column-judged = 评测时间
column-version = 题目版本
filter-name = 用户名或邮箱
filter = 筛选
no-submissions = 没有提交记录。
column-number = 编号
column-submitted = 提交时间
older-submissions = 更早的提交
comment-count = { $count } 条评语
examples-pass = 示例通过
hidden-withheld = 隐藏测试也已运行，结果公布后才能看到。

## What scripts say

js-close = 关闭
js-log-in = 登录
js-source = 源代码
js-submission = 提交
js-hide-result = 收起结果
js-show-result = 展开结果
js-sending = 正在发送
js-no-answer = 服务器没有响应。请检查网络后重试。
js-submit-unanswered = 服务器没有响应，这次可能没有提交成功。恢复联网后请再点一次“提交”，相同的代码只算一次。
js-waiting = 连接已断开，本页会继续重试。
js-logged-out = 你的登录已失效。代码已保留，登录后即可继续。
js-other-user = 这个浏览器登录了另一个账户。请退出，再用你自己的账户登录。
js-too-large = 内容太大，服务器无法接收。请减少内容。
js-saving = 正在保存…
js-saved = 已保存
js-saved-aside = 已存入历史版本
js-saved-in-browser = 仅保存在此浏览器中
js-not-saved = 尚未保存，请不要关闭本页
js-updated = 已同步你在别处的修改
js-conflict = 草稿已在另一个标签页或另一台电脑上修改。两个版本都已保留。
js-use-other = 使用另一个版本
js-keep-this = 保留这个版本
js-work-aside = 另一个标签页或另一台电脑上的代码与这份草稿不同，已存入历史版本。
js-reopen = 草稿中有尚未提交的修改。替换后，草稿仍会留在历史版本中。
js-open-submission = 用这次提交替换
js-keep-draft = 保留草稿
js-versions = 历史版本
js-versions-help = 恢复某个版本后，被替换的代码仍会留在这个列表中。
js-no-versions = 还没有历史版本。输入代码时会自动保存。
js-version-current = 当前草稿
js-version-aside = 另存
js-version-lines = 行数：
js-restore = 恢复这个版本
js-new-file = 请输入新文件的名字，例如 board.rs。要使用它，请在主文件中加上 `mod board;`。
js-bad-file-name = 不能使用这个文件名。请仿照 board.rs 或 game/board.rs 来写。
js-delete-file = 删除这个文件？它仍会留在历史版本中。
js-start-over = 用初始代码替换草稿？草稿仍会留在历史版本中。
js-other-code = 这个结果对应的不是编辑器中现在的代码。
js-unused-file = 这是一个新文件，在 `mod` 语句引用它之前不会被使用。
js-use-as-solution = 改用它作为解答
js-fixed-file = 这个文件是固定的：评测时使用评测方的版本。
js-public-test = 这是公开测试，可以阅读，但不能修改。
js-must-not-compile = 这是一个必须无法通过编译的公开测试。
js-format-outdated = 格式化期间你又修改了代码。请再点一次“格式化”。
js-find = 查找
js-find-next = 下一个
js-find-previous = 上一个
js-find-all = 全部
js-match-case = 区分大小写
js-regexp = 正则表达式
js-whole-words = 全字匹配
js-replace = 替换
js-replace-all = 全部替换
js-go-to-line = 跳转到行
js-go = 跳转
