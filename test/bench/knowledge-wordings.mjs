// Other wordings of the benchmark's questions, in their order, as a caller of the tool would give them in `alsoAs`.
// A model wrote them from the questions alone: it had seen no passage, answer or result. Only the first 40 tuning questions have any.
const listed = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.split(' | '));

export const WORDINGS = {
  en: {
    tuning: listed(`
core scheduling forced idle sibling | sibling hyperthread is forced to idle when no trusted task with the same cookie is runnable | core scheduling idle task selected runqueue cookie
Argument Clinic Python blocks in C files | using Argument Clinic to run Python code [python input] | embed Python code inside C source as a preprocessor
IsError function Basic return value | IsError tests if a variable contains an error value | IsError returns True or False Bool
os.DirEntry is_dir follow_symlinks | return True if this entry is a directory or a symbolic link pointing to a directory | scandir entry directory without following symlinks
match object start() end() span() | return the starting and ending position of the match | re Match indices of the substring matched by group
calling Basic macros from Python scripts | Python input output to screen MsgBox InputBox Print | invoke Basic function from Python scripting framework getScript
maxcpus nr_cpus kernel parameter | maximum number of processors that an SMP kernel will bring up during bootup | limit the number of CPUs kernel command line
/sys/firmware/dmi/tables | sysfs firmware DMI SMBIOS entry point raw table | /sys/firmware/dmi/entries SMBIOS structures
ClientRead waiting to read data from the client | wait events of type Client | pg_stat_activity wait_event ClientRead
mac80211 hardware crypto acceleration | set_key callback hardware encryption decryption | ieee80211_key_conf hw_key_idx offload
systemd targets instead of runlevels | target units multi-user.target graphical.target runlevel | System V init runlevel equivalent systemd target
RxIntDelay NETDEV WATCHDOG | setting RxIntDelay to a value other than 0 may cause the adapter to hang, stop transmitting | e1000 receive interrupt delay NETDEV WATCHDOG event system log
LXC is not strictly a virtualization system | LXC isolates groups of processes, containers share the same kernel | LXC control groups namespaces virtual machines
sl28cpld hwmon fan1_input | kernel driver sl28cpld fan supervisor sysfs entries | sl28cpld fan RPM counter
Erl function returns the line number where an error occurs | Erl Basic line number not line label | Erl error handling runtime
DROP CONVERSION | to be able to drop a conversion you must own the conversion | remove a previously defined conversion owner
os.path.samefile | return True if both pathname arguments refer to the same file or directory | pathlib Path.samefile whether this path points to the same file
numa_balancing sysctl disable | if the target workload is already bound to NUMA nodes this feature should be disabled | automatic NUMA memory balancing overhead unmapping pages
shared policy memory objects mapped shared | NUMA memory policy applies to all tasks that attach to the shared object | mbind shared memory segment shmget mmap MAP_SHARED policy
3D Objects half-sphere | inserts one half of a sphere, drag | 3D objects toolbar Impress Draw hemisphere
mac_finish phylink_mac_ops | finish a major reconfiguration of the PHY interface mode | phylink will call mac_finish if it called mac_prepare
parport_find_base | find parallel port by base address | parport base IO address lookup
output column name cannot be used in WHERE or HAVING clauses | output column's name in ORDER BY and GROUP BY, write out the expression instead | SELECT list AS alias column label WHERE
pass optional or keyword parameters from one function to another | collect arguments with *args and **kwargs | unpacking argument lists when calling another function
max_pred_locks_per_transaction shared predicate lock table | average number of object locks allocated for each transaction | not the number of rows that can be locked, that value is unlimited
creating an input device driver simplest example | input device with just one button BUTTON_PORT BUTTON_IRQ | input_register_device input_report_key button_interrupt
ast.If elif clauses orelse | elif clauses have no special representation in the AST, extra If nodes | if statement node test body orelse
reporting issues check taint flag | tainted kernel bug reports ignored by developers, reproduce with untainted kernel | check if your kernel was tainted when the issue occurred
fuzzystrmatch Soundex difference() empty input | release notes fix contrib/fuzzystrmatch difference function | Soundex handle empty input sanely
application_name less than NAMEDATALEN characters | only printable ASCII characters may be used in application_name | application_name other characters replaced with question marks
coccicheck DEBUG_FILE single file | DEBUG_FILE support is only available when checking folders | debugging Coccinelle SmPL patches spatch stderr
e100 driver Intel PRO/100 family of adapters | configuring driver to load at system startup alias eth0 e100 modprobe.d | e100.ko module name
i915 bit 17 swizzling save | i915_gem_object_save_bit_17_swizzle | saves bit 17 of each page frame number before backing storage is unpinned
asyncio awaitables | three main types of awaitable objects: coroutines, Tasks and Futures | object can be used in an await expression
vme_irq_request | VME attach and detach callback to interrupt level and status ID | VME device drivers attaching interrupt handlers
advisory lock session level or transaction level | advisory lock is held until explicitly released or the session ends | transaction-level advisory locks automatically released at end of transaction
vivid disconnect control | vivid error injection emulates device disconnected | vivid DV timings signal mode no signal hotplug display present
NOTIFY same channel identical payload same transaction | only one instance of the notification event is delivered to listeners | duplicate notifications folded
zynqmp shutdown_scope | sysfs firmware zynqmp shutdown scope subsystem ps_only system | set the scope for the next shutdown request
wsgiref.handlers BaseCGIHandler | implement gateway protocols such as FastCGI, subclass this instead of SimpleHandler | CGI-like Status header origin server handler class
`),
    heldOut: listed(`
SabreLite with OV5642 and OV5640 pipeline media-ctl | streaming can begin on capture device node, v4l2-ctl select any supported YUV pixelformat | i.MX video capture OV5640 MIPI CSI-2 configure pad formats
zipfile encrypted ZIP files | supports decryption of encrypted files in ZIP archives but cannot create an encrypted file | zipfile password setpassword
typec_altmode_vdm | alternate mode drivers communicate with partner using Vendor Defined Messages | USB Type-C alternate mode SVID specific commands vdm callback
dm-integrity journal_crypt | encrypt the journal so that an attacker cannot read the journal | journal contains history of last writes, attacker could see sector numbers
regulator_irq_desc fatal_cnt | regulator IRQ handling repeatedly fails die callback poweroff | regulator irq helper consecutive failures hardware protection shutdown
Layer Transform Flip Horizontally | reverses the active layer horizontally from left to right | GIMP flip tool layer mirror
pg_cancel_backend pg_terminate_backend process ID | process ID of an active backend can be found from the pid column of pg_stat_activity view | server signaling functions SIGTERM backend
hugetlb_free_vmemmap=on | HugeTLB Vmemmap Optimization HVO kernel parameter enable | CONFIG_HUGETLB_PAGE_OPTIMIZE_VMEMMAP command line
mail merge email message properties | enter the message and salutation for files sent as email attachments | send merged document as e-mail attachment message body
controlling the planner with explicit JOIN clauses | planner is free to join the tables in any order, inner join semantically same as FROM list | join_collapse_limit join order
EXPORT_SYMBOL_GPL symbols can only be seen by modules with GPL compatible MODULE_LICENSE | exporting symbols to modules EXPORT_SYMBOL include/linux/export.h | EXPORT_SYMBOL_GPL implies internal implementation issue not an interface
locking between softirqs | different softirqs shared data spin_lock and spin_unlock | same softirq can run on other CPUs spinlock
semaphores and PREEMPT_RT | counting semaphores have no owner, PREEMPT_RT cannot provide priority inheritance | blocking on semaphores priority inversion
struct spi_driver probe remove shutdown | how do I write an SPI protocol driver | SPI controller methods setup transfer_one cleanup
AF_XDP UMEM FILL ring COMPLETION ring | transfer ownership of UMEM frames between user space and kernel | UMEM uses two rings FILL and COMPLETION RX TX
DRM_MODE_PROP_BITMASK | bitmask properties are enumeration properties that restrict enumerated values to 0..63 range | drm_property_create_bitmask enumerated bits
overlayfs whiteouts and opaque directories | record in the upper filesystem that files have been removed | whiteout character device 0/0 rm rmdir lower filesystem
ROUND function Calc | rounds a number to a certain number of decimal places | ROUND(Number; Count) mathematical functions
#!/usr/bin/env python3 | executable Python scripts on Unix first line chmod +x | make a Python script directly executable shebang line
printk format %pfw | fwnode handles %pfwf %pfwP printing full node name path | printk specifiers for printing information on fwnode
sort is guaranteed to be stable | stable sort does not change the relative order of elements that compare equal | list.sort sorted stability records with same key
CUPS web interface http://localhost:631 | CUPS administration port 631 browser | configuring printers cupsd web
i3c_bus_for_each_i3cdev | iterate over all I3C devices present on the bus | I3C bus device iterator macro
struct drm_bridge members | central DRM bridge control structure | drm_bridge definition base dev encoder chain_node of_node funcs
bus_for_each_drv | iterate over the list of drivers of a bus, callback for each | device and driver lists bus type driver iterator
CREATE FUNCTION compatibility SQL standard | OR REPLACE is a PostgreSQL extension | CREATE FUNCTION command is defined in the SQL standard, not fully compatible
menuconfig searching for symbols | search function kernel configuration symbol names regular expressions | menuconfig press / to search CONFIG
rcutorture | RCU torture test operation CONFIG_RCU_TORTURE_TEST | RCU stress test suite validation kvm.sh
thesaurus dictionary parser token types | thesaurus assigned only to asciiword token, definition will not work since uint is not assigned | thesaurus phrases numbers text search configuration
drm_driver unload callback deprecated | use drm_dev_unregister and drm_dev_put to remove a DRM device | driver load and unload hooks should not be used
function overloading PostgreSQL | more than one function can be defined with the same name so long as the arguments are different | CREATE FUNCTION same name different input argument types
LDAP authentication user must already exist in the database | LDAP is used only to validate user name/password pairs | pg_hba.conf ldap role
insert rows below | Table Insert Rows inserts a row below the selection | adding rows to a table position after cursor
KCM Psock structure | Kernel Connection Multiplexor TCP sockets Psock | Psock is created for each bound TCP socket, holds state for constructing messages
unittest basic example | short script to test three string methods TestStringMethods | testcase is created by subclassing unittest.TestCase unittest.main
__dev_uc_sync | synchronize device's unicast list, add newly added addresses and release deleted | dev_uc_sync ndo_set_rx_mode unicast address filter
heapq pop returns the smallest item, min heap | heap queue algorithm smallest element is always the root heap[0] | every parent node has a value less than or equal to its children
Python documentation available in PDF | download standard documentation docs.python.org PDF plain text HTML | is there documentation on Python, how do I get it
aead_alg setauthsize | set authentication size for the AEAD transformation | crypto_aead_setauthsize authentication tag size sanity check
Expand Slide | creates a new slide from every top-level outline point | Impress outline text becomes title of new slide
Create Link command object | creates a link to the selected object in the same directory | link named Link to will be created
fscrypt Adiantum | encryption modes for CPUs without AES instructions crypto accelerators | Adiantum stream cipher fast low-end XChaCha12
drm_mm_init drm_mm_takedown | initialize a drm-mm allocator | clean up a drm_mm range allocator
alloc_workqueue_attrs free_workqueue_attrs | allocate a new workqueue_attrs, initialize with default settings | free a workqueue_attrs
mac80211 support for powersaving clients PS-Poll | station sends PS-Poll or uAPSD trigger, release buffered frames service period | ieee80211_sta_pspoll allow_buffered_frames
hfsplus mount options uid=n gid=n | Macintosh HFSPlus filesystem user/group that owns all files | HFSPlus uninitialized permissions structures umask
ima_hash= kernel parameter | IMA default hash algorithm sha1 sha256 md5 | integrity measurement hash boot command line
array_length cardinality | returns the total number of elements in the array | PostgreSQL array functions length of array dimension
PQftable | returns the OID of the table from which the given column was fetched | libpq retrieving query result information PQftablecol
sysfs tagging | kobj_ns_type_operations current_ns netlink_ns initial_ns | tagged directory support sysfs namespace kobject ktype
live migration VF reattach hot plug | net_failover live migration of a VM with SR-IOV VF and virtio-net standby | destination hypervisor virsh attach-device VF
pivot table Data Field Options | additional options for column and row data fields in the pivot table | pivot table layout double-click field sort by display options
tp_dealloc PyObject_GC_UnTrack | untrack the object from garbage collector before clearing members | deallocator cyclic garbage collection may be triggered before fields are invalidated
cifs client POSIX ACL getfacl setfacl | POSIX ACL support to Samba servers CONFIG_CIFS_POSIX xattr | cifs mount option acl noacl
__intel_wait_for_register_fw fast_timeout_us slow_timeout_ms | wait until register matches expected state atomic context | i915 uncore fast timeout microseconds atomic tight wait
process number controller pids.max | cgroup stop new tasks from being fork()ed or clone()d after limit is reached | PIDs controller task limit exhaustion
fscache_wait_for_objects | cache backend withdrawal wait for all objects to be destroyed | fscache_count_object fscache_uncount_object cache object accounting
adding files to a Gallery theme | insert graphics into the Gallery drag and drop | Gallery New Theme Files tab Find Files Add
debug_object_activate fixup_activate | activation of statically initialized objects not tracked ODEBUG_STATE_NOTAVAILABLE | debugobjects static object debug_object_init is_static_object
email.headerregistry Address username addr_spec | non-ASCII characters are not allowed in the username local part | Address display_name domain RFC
`),
  },
  zh: {
    tuning: listed(`
Debian Edu 文档 翻译 | 如何翻译本文档 PO 文件 weblate | README translations 翻译者 版权
Math 公式 示例 不同字体和字体大小 | 使用不同字体和字号的公式示例 | font sans serif size 示例
Not 运算符 逻辑非 | 通过反转位值对表达式取反 | 布尔表达式 逻辑否定 True False
自动更正 句首字母大写 | 关闭自动更正 选项 每个句子的首字母大写 | 工具 自动更正选项 取消 大写
Math 文件 菜单 | 此菜单包含处理公式文档的常规命令 打开 保存 打印 | 公式 文件 新建 关闭 导出
监视窗口 观察变量的值 | 调试 Basic 程序 启用监视 | 程序执行过程中 显示变量 当前值 添加监视
KiCad 仿真设置 对话框 | 仿真器 仿真命令 分析类型 交流 直流 瞬态 | Spice 模拟 参数 设置
Usenet 新闻组 Linux | comp.os.linux 新闻组 一般性问题 | 非 Debian 特有的问题 邮件列表 论坛
复杂文字版式 CTL 删除组合字符 | 使用复杂文本排版的语言 退格键 Delete 合成字符 | 删除整个复合字符 Backspace 部分
vacuumdb --all | 清理所有数据库 | vacuumdb -a 选项 垃圾收集 分析
编辑模板 | 文件 模板 管理模板 编辑 | 修改默认模板 保存 模板管理器
龙芯处理器 MIPS LoongArch 架构 | Loongson-3A5000 3A4000 龙芯二号 三号 | 龙芯 旧款 基于 MIPS 新款 基于 LoongArch
使用密码保存 | 保存时用密码保护文档 OpenDocument 格式 | 另存为 密码 加密 文件格式
报告回归问题 | 内核 回归 regression 旧版本正常 新版本 | 报告问题 二分 regzbot 邮件列表
DateSerial 函数 无效日期 | DateSerial 年 月 日 有效范围 错误消息 | DateSerial 返回 不存在的日期 值
Microsoft Office 文档 VBA 宏 保留 | VBA 属性 保存原始 Basic 代码 | 加载 保存 Word 宏 Visual Basic 代码
bash 历史扩展 !$ 最后一个参数 | yank-last-arg 插入前一个命令的最后一个参数 | 特殊参数 $_ 扩展为上一个命令的最后参数
tk_chooseColor | 弹出对话框让用户选择颜色 | Tk 颜色选择 对话框 initialcolor
nice 优先级 范围 -20 到 19 | -20 最高优先级 19 最低 | 调度优先级 nice renice 进程
页眉和页脚 幻灯片 | 插入 页脚 将文字添加到幻灯片底部 | 母版 页脚文本 应用到全部
选择证书 查看证书 | 打开查看证书对话框 检查所选证书 | 数字签名 证书 详细信息
对齐对象 | 排列 对齐和分布 选定的对象 | 两个或多个对象 相互对齐 左 居中 右
向后移植 Build-Depends 版本 | 重新编译软件包 构建依赖 debian/control 修改 | 放宽 依赖关系 过于严格 dpkg-checkbuilddeps
内核 编码风格 公司 | 内核代码 不符合编码风格 雇主 内部 规定 | 代码风格 陷阱 开发人员 提交 标准
表格属性 对齐 手动 | 表格 左右间距 宽度 对齐选项 | 手动 根据在间距区域中输入的值 水平对齐表格 列宽
发布演示文稿 | Impress 功能 在屏幕上 讲义 HTML 文档 发布幻灯片 | 演示文稿 导出 放映
Calc 选择主题 工作表 | 无法向 Calc 添加主题 | 电子表格 格式主题 样式 修改
ERRORTYPE 函数 | 返回与其他单元格中出现的错误值对应的编号 | ERROR.TYPE 错误代码 错误类型
PNP0C02 主板 设备 | ACPI 资源 保留 地址空间 _CRS | PCI 主桥 ECAM PNP0C02 万能
psql 提示符 PROMPT1 PROMPT2 | 缺省提示符 %/%R%# | psql %% 百分号 提示 替换
perl4 和 perl5 | Perl 第五版 第四版 区别 | perlfaq perl5 只是 版本 发行 语言
KiCad 创建符号 | 符号编辑器 新建符号 绘制 图形 添加引脚 | 符号库 设计 创建 步骤 属性
欧元换算器向导 范围 | 转换 当前工作表中的货币单元格 | 欧元转换 整个文档 选定区域
SPDX 许可证标识符 | Linux 内核许可规则 源文件 许可证 | SPDX 机器可解析 精确 替代样板文本
复制工作表 日期 不同 起始日期 | 日期基准 1899 1904 设置 电子表格 文档 | 移动或复制工作表 日期 选项 计算
段落 缩进和间距 段前间距 | 减小段落间距 | 所选段落上方 间距 减少
pci_enable_device 启用 PCI 设备 | 唤醒处于暂停状态的设备 分配 I/O 和内存区域 IRQ | 访问设备寄存器之前 驱动程序 启用设备
Debian Edu Skolelinux 简介 | 基于 Debian 的 Linux 发行版 学校网络 | 关于 Skolelinux 项目 开箱即用 教育
页面样式 工作表 缩放模式 | 缩小/放大打印输出 缩放系数 | 打印范围 适应页数 比例
配置键盘 控制台 键盘布局 | keyboard-configuration console-setup /etc/default/keyboard | 虚拟控制台 键盘映射 X11 localectl --no-convert
`),
    heldOut: listed(`
KiCad 长度调整 蛇形 | 调整走线长度 差分对 偏移 | PCB 布线 长度匹配 调整工具 目标长度
硬件时钟 UTC 本地时间 | 双启动 Windows CMOS 时钟 /etc/adjtime LOCAL | hwclock 系统时间 时区 其他操作系统
CREATE OPERATOR MERGES | 表明此操作符可以支持融合连接 | 定义新操作符 合并连接 merge join HASHES
GOsa² 用户管理 | GOsa² 导航菜单 用户 Students Teachers 部门 | 查看 学生 教师 账户 文件夹
smb.conf veto files | 既不可见又不可访问的文件和目录列表 | Samba 禁止 隐藏文件 hide files
位置 水平 对齐 选项不可用 | 选择对象的水平对齐选项 锚定为字符 时不可用 | 位置和大小 锚点 作为字符
图像 透明度 | 指定透明度 0% 完全不透明 100% 完全透明 | 图层 不透明度 图形 工具栏
KiCad 旧版原理图 符号重映射 | 重新映射 符号库表 备份 警告 | 旧工程 迁移 缓存库 rescue-backup
图表 基底 格式 | 3D 图表 图表地板 属性 | 格式 图表底板 修改 仅适用于三维图表
排序条件 排序依据 然后依据 | 主要排序关键字 次要关键字 | 排序顺序 第一个条件相同 按下一个条件排序
printk 物理地址类型 phys_addr_t | %pa[p] | 打印 phys_addr_t resource_size_t 格式说明符 通过引用传递
printk IPv4 地址 %pI4 | 打印以点分隔的十进制 IPv4 地址 | %pi4 %pIS 格式说明符
WQ_UNBOUND 标志 | 非绑定 工作队列 不绑定到任何特定 CPU 工作者池 | 并发水平 大幅波动 长期运行的 CPU 密集型工作负载
ALTER TABLE DROP COLUMN | 从表中删除字段 索引和表约束 自动删除 | 删除列 CASCADE 依赖
make htmldocs | Sphinx 构建 内核文档 Documentation/output | 生成 HTML 文档 输出目录
smbpasswd -r 远程机器 | 指定要更改密码的远程主机 | smbpasswd 改变 SMB 口令 NetBIOS 名 服务器
perlfaq socket System V Solaris Protocol not supported | 为什么 sockets 程序在 Solaris 下不能用 不支持的协议 | use Socket 常数 值 不同
Join 函数 delimiter | 省略分隔符 使用空格字符 | 从字符串数组 子字符串 返回字符串 可选 分隔
Math 元素 窗格 | 视图 元素 运算符 函数 括号 列表 | 命令窗口 右键 上下文菜单 公式 插入
psql \\o 文件名 | 把所有查询输出定向到文件 --output | psql \\g 查询结果 保存到文件 管道
字词补全 Ctrl+Tab | 自动完成 多个建议 滚动 可用单词 | 词语补全 下一个 接受 拒绝
查找和替换 属性 对齐 | 搜索 段落属性 文字格式 | 查找 对齐方式 属性
Tcl format 转换指定符 | formatString 从左到右扫描 % 字符 转换 | format 以 sprintf 风格格式化字符串 百分号
边框 用户自定义 灰色线条 | 灰线 表示边框不会被更改 保持不变 | 边框 预览 单击 边 三种状态 黑线 白线
排序列表 复制列表来源 | 选择要复制到排序列表的单元格 区域 | 复制列表 从行 列 选项 Calc
GFP_ATOMIC 中断上下文 | 内存分配 原子上下文 GFP_NOWAIT 不能睡眠 | kmalloc 标志 中断处理程序 分配内存
筛选数据透视图 | 透视图表 筛选器 删除不需要的数据 | 透视图 字段按钮 过滤 隐藏
ifconfig -a | 显示所有接口的状态 包括关闭的 非活动 | ifconfig 网络接口 不带参数 激活
提交补丁 submitting-patches | Documentation/process 如何创建和发送补丁 规则 | 内核开发 必读文档 补丁 格式 编码风格
定义排序列表 新建 | 工具 选项 Calc 排序列表 条目 添加 | 应用 用户自定义 排序列表
宏安全性 受信任的来源 | 受信任的文件位置 删除 | 从可信文件位置列表中删除选定的文件夹
加减号 plusminus +- | 一元/二元运算符 加/减 符号 | Math 插入 正负 占位符 -+
何时使用 Acked-by | Reviewed-by 审阅者 监督声明 | 补丁 标签 Acked-by 维护者 同意 审查 认可
菜单中的图标 显示 隐藏 | 工具 选项 视图 菜单 图标 | 在相应菜单项旁边显示图标 自动
SMP IRQ 亲和性 | /proc/irq smp_affinity 位掩码 | smp_affinity_list 中断 允许的目标 CPU
ftpmaster 团队 职责 | ftpmasters 维护 Debian 软件包 官方仓库 | FTP 管理员 审核 上传 新软件包 档案库
smbclient ! shell command | 在本地执行 shell 运行指定的命令 | smbclient 操作 本地 shell 命令
重命名自动图文集 | 显示选定自动图文集条目的当前名称 | 重命名 文本块 名称 新名称 快捷方式
退出状态 127 126 | 命令未找到 返回状态 127 找到但不可执行 返回 126 | shell 退出码 返回值
perlcc 从 Perl 程序生成可执行文件 | 把 Perl 程序编译成字节码或 C | Perl 编译器 后端 B::C 二进制
数据源作为表格 | 在表单视图上方 显示表格视图 | 表单导航栏 同时 表单和表格 视图
屏幕字体 抗锯齿 | 平滑屏幕上文字的显示 消除锯齿 | 选项 视图 字体 反锯齿 边缘
w 显示已登录用户以及他们正在做什么 | who 当前登录的用户 | 系统 用户 信息 进程 登录时间 空闲
systemctl enable --runtime | 仅作临时修改 重启后丢失 /run | 启用 单元 运行时 临时
LoongArch 启动 BootLoader 传递给内核的信息 | 寄存器 a0 a1 a2 efi_boot cmdline systemtable | 内核入口 UEFI 命令行 参数
导出为 PDF | 文件 直接导出 PDF 格式 | 将当前文件保存为便携式文档格式
延时计数 CONFIG_TASK_DELAY_ACCT | delayacct 内核启动参数 kernel.task_delayacct 启用 | 延迟统计 默认关闭 getdelays 用法
插入区域 链接 文件名 | 将其他文档的内容插入到区域 | 链接到另一个文档 区段 DDE
内核开发 书籍 更多信息 | Linux 设备驱动程序 Linux 内核设计与实现 深入理解 Linux 内核 | kernelnewbies LWN 网站 资源
CREATE USER CREATEDB | createuser --createdb 允许新用户创建数据库 | 用户 创建数据库 权限 NOCREATEDB
查询属性 对话框 | 查询设计视图 编辑 查询属性 | 设置 SQL 查询 唯一值 限制 记录数
Debian Edu 默认 umask | 新创建文件 默认权限 其他用户 可读 | 文件系统访问 配置 umask 002 022 pam_umask
KiCad 自定义设计规则 语法 | 自定义规则 rule constraint condition layer | 电路板设置 规则编辑器 约束 条件 kicad_dru
专家配置 搜索 | 在文本区域输入首选项名称 单击搜索按钮 | 高级 专家设置 首选项
GRANT 对象所有者 缺省拥有所有权限 | 不需要给对象的所有者 创建者 赋予权限 | 授予 权限 属主 撤销
man2html | 将手册页转换为 HTML 格式 | man 手册页 浏览器 groff html 转换工具
APT 软件包优先级 pinning | 多个发行版 stable testing 安装 最高优先级 最高版本 | APT::Default-Release 目标版本 候选版本 preferences
孤行控制 寡行控制 | 段落 文本流 分页前 最少行数 | 页面底部 段落 移到下一页 换行和分页
MMIO 空间和 写通知 Write Posting | 从 I/O 端口空间转换到 MMIO 读取 刷新 写入 | PCI 设备 writel readl 写入 到达
数据库向导 上一步 返回 | 查看上一步中所做的选择 当前设置保持不变 | 向导 后退 按钮 设置 保留
`),
  },
};
