-- For Neovim's init.lua, or to load from there with dofile().
vim.filetype.add({
  extension = { isa = "isa", ssl = "ssl", jv = "javaverilog", sal = "asm", ab = "asm" },
})

local folder = vim.fn.getcwd()
vim.api.nvim_create_autocmd("FileType", {
  pattern = { "isa", "ssl", "javaverilog", "asm" },
  callback = function()
    vim.lsp.start({ name = "corewright", cmd = { "corewright", "lsp" }, root_dir = folder })
  end,
})
