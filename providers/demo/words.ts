const en = {
  label: '[Demo] ',
  menu: `I follow a short script and am not a language model, but the tools, confirmations and audit chain are real. Try:

- "Save a note: call the supplier on Monday" (a write, which you confirm)
- "Show my notes" (a read)
- "Show the projects" or "Show the approvals that are pending", where an admin has switched them on
- "Plan my day" (a to-do list)
- "Ask me a question"
- call TOOL {"name": "value"} (any tool that you may use)`,
  calling: (name: string): string => `Calling ${name}.`,
  saving: 'I will save that to your notebook.',
  note: 'A note from the demo.',
  reading: 'Let me look in your notebook.',
  searching: 'Let me look them up.',
  planning: 'Here is a plan for trying this out.',
  plan: ['Save a note', 'Confirm the write', 'Verify the audit chain'],
  asking: 'I have one.',
  question: 'Which would you like to try next?',
  options: ['A write', 'The audit chain'],
  failed: 'That did not go ahead. ',
  saved: 'It is saved. The audit chain now holds the call, your confirmation and the outcome.',
  planned: 'The to-do list is stored with this session.',
  unanswered: 'No answer, then.',
  answered: 'You answered: ',
  shown: 'It is shown above.',
  found: 'Here they are. You can sort, filter and download the table.',
  none: 'I found none.',
  item: (name: unknown, number: unknown, status: unknown): string =>
    `${String(name)} (number ${String(number)}, ${String(status)})`,
  returned: (name: string): string => `${name} returned `,
  empty: 'Your notebook is empty.',
  holds: 'Your notebook holds:',
};

export type Words = typeof en;

const zh: Words = {
  label: '[演示] ',
  menu: `我只是按一段简短的脚本应答，并不是语言模型，但工具、确认和审计链都是真实的。可以试试：

- “记一条笔记：周一给供应商打电话”（写操作，需要您确认）
- “显示我的笔记”（读操作）
- “显示项目”或“显示待处理的审批”（需管理员先启用）
- “安排我的一天”（待办清单）
- “问我一个问题”
- call TOOL {"name": "value"}（您有权使用的任何工具）`,
  calling: (name) => `正在调用 ${name}。`,
  saving: '我来把它记到您的笔记本里。',
  note: '来自演示的一条笔记。',
  reading: '我看一下您的笔记本。',
  searching: '我来查一下。',
  planning: '这是一份试用计划。',
  plan: ['记一条笔记', '确认写操作', '验证审计链'],
  asking: '我有一个问题。',
  question: '接下来想试哪一项？',
  options: ['写操作', '审计链'],
  failed: '未能执行。',
  saved: '已保存。这次调用、您的确认和执行结果都已记入审计链。',
  planned: '待办清单已随本会话保存。',
  unanswered: '好的，那就不回答。',
  answered: '您的回答是：',
  shown: '结果见上方。',
  found: '查到了。表格可以排序、筛选和下载。',
  none: '没有查到。',
  item: (name, number, status) => `${String(name)}（第 ${String(number)} 号，${String(status)}）`,
  returned: (name) => `${name} 返回了 `,
  empty: '您的笔记本是空的。',
  holds: '您的笔记本里有：',
};

/** In the language that the member wrote in. A call's arguments say nothing of that. */
export const wordsFor = (said: string): Words => (/\p{Script=Han}/u.test(said.split(/[:{]/)[0]!) ? zh : en);
